"""Bytes in base64 and ASCII85, as programs write them."""

import base64
import json
import textwrap


def lines(data, width=76, separator=b"\n", indent=0):
    """`indent` characters of the first line are taken by something else."""
    text = b" " * indent + base64.b64encode(data)
    return separator.join(text[at : at + width] for at in range(0, len(text), width))[indent:]


def pdf(text):
    head = b"%%PDF-1.4\n1 0 obj\n<< /Filter [/ASCII85Decode /FlateDecode] /Length %d >>\nstream\n" % len(text)
    return head + text + b"\nendstream\nendobj\n"


def _listed(data):
    return json.dumps({"data": textwrap.wrap(lines(data, separator=b"").decode(), 64)}, indent=1).encode()


STYLES = {
    "mail": lambda data: b"Content-Transfer-Encoding: base64\r\n\r\n%b\r\n--end--" % lines(data, 76, b"\r\n"),
    "pem": lambda data: b"-----BEGIN CERTIFICATE-----\n%b\n-----END CERTIFICATE-----\n" % lines(data, 64),
    "pem in json": lambda data: json.dumps({"key": STYLES["pem"](data).decode()}).encode(),
    "pgp": lambda data: (
        b"-----BEGIN PGP MESSAGE-----\n\n%b\n=njUN\n-----END PGP MESSAGE-----" % lines(data, 64)
    ),
    "html": lambda data: b'<img src="data:image/png;base64,%b" alt="">' % base64.b64encode(data),
    "unpadded": lambda data: b"token=%b;" % base64.b64encode(data).rstrip(b"="),
    "url": lambda data: b"https://example.org/?q=%b&r=1" % base64.urlsafe_b64encode(data),
    "json": lambda data: json.dumps({"image/png": base64.encodebytes(data).decode()}).encode(),
    "json, crlf": lambda data: json.dumps({"body": lines(data, 76, b"\r\n").decode()}).encode(),
    "json, listed": _listed,
    "php": lambda data: b'{"file":"%b"}' % base64.b64encode(data).replace(b"/", b"\\/"),
    ".net": lambda data: b'{"file":"%b"}' % base64.b64encode(data).replace(b"+", b"\\u002B"),
    "svg": lambda data: b'<image href="data:;base64,%b"/>' % lines(data, 76, b"&#10;"),
    "vcard": lambda data: b"PHOTO;ENCODING=b:%b\r\nEND:VCARD" % lines(data, 74, b"\r\n ", indent=16),
    "plist": lambda data: b"<data>\n\t\t%b\n\t\t</data>" % lines(data, 60, b"\n\t\t"),
    "pdf": lambda data: pdf(base64.a85encode(data, wrapcol=72) + b"~>"),
    "pdf, one line": lambda data: pdf(base64.a85encode(data, adobe=True)),
}
