"""From a program's bytes to its text, decoded as Python itself would."""

import codecs
import re
import tokenize

from causeline.core.errors import DocumentError

_SAVE_AS_UTF8 = "Save it again with the encoding UTF-8."
_BINARY = "This is not a text file, so it can't be a Python program."
_CONTROL_BYTES = re.compile(rb"[\x00-\x08\x0e-\x19]")
# UTF-32 first: its little-endian mark starts with that of UTF-16.
_WIDE_ENCODINGS = ("UTF-32", "UTF-16")


def decode(data: bytes) -> str:
    if wide := _wide_encoding(data):
        raise DocumentError(f"This file is saved as {wide}, which Python can't read. {_SAVE_AS_UTF8}")
    if b"\0" in data:
        raise DocumentError(_BINARY)
    body = data.removeprefix(codecs.BOM_UTF8)
    encoding = _declared_encoding(body)
    if body != data and encoding != "utf-8":
        raise DocumentError(
            f"This file starts with the byte order mark of UTF-8, but its coding line says '{encoding}'. "
            "Remove the coding line."
        )
    try:
        # A coding line is read as ASCII, so it can't name the likes of UTF-16 or rot13.
        if b"# coding".decode(encoding) != "# coding":
            raise LookupError(encoding)
    except (LookupError, UnicodeError) as error:
        raise _unusable(encoding) from error
    try:
        return body.decode(encoding)
    except UnicodeError as error:
        raise DocumentError(_why_undecodable(body, encoding, getattr(error, "start", 0))) from error


def _wide_encoding(data: bytes) -> str | None:
    """UTF-16 or UTF-32, told by the byte order mark or else by a start that reads as plain ASCII."""
    for name in _WIDE_ENCODINGS:
        for order in ("LE", "BE"):
            start = data[:8].decode(f"{name}-{order}", errors="replace")
            if re.match("\ufeff|[\t\n\r -~]{2}", start):
                return name
    return None


def _declared_encoding(body: bytes) -> str:
    """What the coding line says, or else UTF-8."""
    # Unlike Python itself, tokenize needs LF line ends, and UTF-8 up to the end of the coding line.
    lines = iter(re.sub(rb"[\x80-\xff]", b"?", line) + b"\n" for line in body.splitlines()[:2])
    try:
        return tokenize.detect_encoding(lambda: next(lines))[0]
    except SyntaxError as error:
        raise _unusable(error.msg.rpartition(" ")[2]) from error


def _unusable(encoding: str) -> DocumentError:
    return DocumentError(
        f"The coding line at the top says '{encoding}', which is not an encoding that Python can read "
        "programs in. Remove that line, and save the file as UTF-8."
    )


def _why_undecodable(body: bytes, encoding: str, offset: int) -> str:
    if _CONTROL_BYTES.search(body):
        return _BINARY
    line = len(body[: offset + 1].splitlines())
    if encoding != "utf-8":
        return (
            f"The coding line at the top says '{encoding}', but line {line} is not in that encoding. "
            "Remove the coding line, and save the file as UTF-8."
        )
    try:
        # GBK's everyday characters. The whole of GBK would also accept most Western text.
        body.decode("gb2312")
        guess = "It seems to be saved as GBK."
    except UnicodeDecodeError:
        guess = "It is saved in another encoding, such as GBK or Windows-1252."
    return f"Python can't read line {line}, because this file is not UTF-8. {guess} {_SAVE_AS_UTF8}"
