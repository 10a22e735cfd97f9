"""Extended attributes and ACLs as the pax records that GNU tar writes and restores."""

import re
import struct

from ctwzip.archive.accounts import account_number
from ctwzip.archive.headers import PaxRecords
from ctwzip.files.attributes import ACCESS_ACL, DEFAULT_ACL, Attributes

_ATTRIBUTE = b"SCHILY.xattr."
# `tar --acls` reads ACLs as text, and `tar --xattrs` as the attributes in which Linux keeps them.
_ACL_KEYWORDS = {ACCESS_ACL: b"SCHILY.acl.access", DEFAULT_ACL: b"SCHILY.acl.default"}

# Such an attribute is a version, and then rules: to whom each applies, its rights, and an account's number.
_VERSION = struct.pack("<I", 2)
_RULE = struct.Struct("<HHI")
_TAGS = {1: b"user", 2: b"user", 4: b"group", 8: b"group", 16: b"mask", 32: b"other"}
_NAMED_USER, _OWN_GROUP, _NAMED_GROUP = 2, 4, 8
_NOBODY = 0xFFFFFFFF
_RIGHTS = {b"r": 4, b"w": 2, b"x": 1}
_RULE_TEXT = re.compile(rb"([ugmo])[a-z]*:([^:]*):([-rwx]+)(?::(\d+))?")


def attribute_records(attributes: Attributes) -> PaxRecords:
    if not attributes:
        return {}
    records = {
        _ATTRIBUTE + name.replace(b"%", b"%25").replace(b"=", b"%3D"): value
        for name, value in attributes.items()
    }
    acls = {
        keyword: _acl_text(attributes[name]) for name, keyword in _ACL_KEYWORDS.items() if name in attributes
    }
    return acls | records


def recorded_attributes(records: PaxRecords) -> Attributes:
    """An ACL that makes no sense here is returned as one that no system accepts."""
    attributes = {
        keyword.removeprefix(_ATTRIBUTE).replace(b"%3D", b"=").replace(b"%25", b"%"): value
        for keyword, value in records.items()
        if keyword.startswith(_ATTRIBUTE)
    }
    for name, keyword in _ACL_KEYWORDS.items():
        if text := records.get(keyword):
            try:
                attributes[name] = _VERSION + b"".join(_RULE.pack(*rule) for rule in _parse_acl(text))
            except (ValueError, struct.error):
                attributes.setdefault(name, text[:1])
    return attributes


def mode_without_acl(mode: int, acl: bytes) -> int:
    """Under an ACL the group's bits are a bound for named accounts. Without it, let in nobody new."""
    group = others = 0
    if rules := _rules(acl):
        mask = mode >> 3
        group = others = 0o7
        for tag, rights, _ in rules:
            group &= rights if tag in (_NAMED_USER, _OWN_GROUP) else 0o7
            others &= rights & mask if tag in (_NAMED_USER, _NAMED_GROUP) else 0o7
    return mode & (0o7700 | group << 3 | others)


def _rules(acl: bytes) -> list[tuple[int, int, int]]:
    is_valid = acl.startswith(_VERSION) and len(acl) % _RULE.size == len(_VERSION)
    return list(_RULE.iter_unpack(acl[len(_VERSION) :])) if is_valid else []


def _acl_text(acl: bytes) -> bytes:
    """Accounts go by number, because GNU tar drops a whole ACL for one name that it does not know."""
    lines = []
    for tag, rights, number in _rules(acl):
        account = b"%d" % number if tag in (_NAMED_USER, _NAMED_GROUP) else b""
        letters = b"".join(letter if rights & bit else b"-" for letter, bit in _RIGHTS.items())
        lines.append(b"%b:%b:%b\n" % (_TAGS[tag], account, letters))
    return b"".join(lines)


def _parse_acl(text: bytes) -> list[tuple[int, int, int]]:
    rules = []
    for line in re.split(rb"[,\n]", re.sub(rb"#.*", b"", text)):
        if match := _RULE_TEXT.fullmatch(line.strip()):
            rules.append(_parse_rule(*match.groups(b"")))
        elif line.strip():
            raise ValueError
    return sorted(rules, key=lambda rule: (rule[0], rule[2]))


def _parse_rule(initial: bytes, account: bytes, letters: bytes, spare_number: bytes) -> tuple[int, int, int]:
    tags = [tag for tag, word in _TAGS.items() if word.startswith(initial)]
    rights = sum(bit for letter, bit in _RIGHTS.items() if letter in letters)
    if not account:
        return tags[0], rights, _NOBODY
    number = account_number("user" if initial == b"u" else "group", account)
    return tags[-1], rights, int(spare_number or account) if number is None else number
