"""Keep the magic out of payloads, so that a search for it finds only the archive's own records.

Each occurrence is overwritten by a link to the next one, and a link to the first goes in front. So any
payload grows by four bytes at most. A link's bytes are below 0x80 and the magic's are not: none arises anew.
"""

from ctwzip.container.frame import MAGIC

LINK_SIZE = len(MAGIC)


def hide(payload: bytes) -> bytes:
    """Return the hidden form of a payload that holds the magic."""
    hidden = bytearray(LINK_SIZE) + payload
    place = 0
    while place >= 0:
        following = hidden.find(MAGIC, place + LINK_SIZE)
        link = max(following, 0)
        hidden[place : place + LINK_SIZE] = (link >> shift & 0x7F for shift in (0, 7, 14, 21))
        place = following
    return bytes(hidden)


def reveal(hidden: bytes) -> bytes | None:
    """Undo `hide`. None means that a link is invalid."""
    payload = bytearray(hidden)
    place = 0
    while True:
        digits = payload[place : place + LINK_SIZE]
        if len(digits) < LINK_SIZE or not digits.isascii():
            return None
        link = sum(digit << 7 * count for count, digit in enumerate(digits))
        payload[place : place + LINK_SIZE] = MAGIC
        if link == 0:
            del payload[:LINK_SIZE]
            return bytes(payload) if place else None
        if link < place + LINK_SIZE:
            return None
        place = link
