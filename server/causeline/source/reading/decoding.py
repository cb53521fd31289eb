"""Turns bytes into text: a program's as Python itself would, and other files' as editors save them."""

import codecs
import json
import re
from contextlib import suppress

from causeline.core import DocumentError

_SAVE_AS_UTF8 = "Save it again with the encoding UTF-8."
_BINARY = "This is not a text file, so it can't be a Python program."
_CONTROL_BYTES = re.compile(rb"[\x00-\x08\x0e-\x19]")
# It is the first line, or the second below one without code.
_CODING_LINE = re.compile(
    rb"(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n|\r|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)"
)


def decode(data: bytes) -> str:
    _refuse_wide_or_binary(data)
    body = data.removeprefix(codecs.BOM_UTF8)
    encoding = _declared_encoding(body)
    if body != data and encoding != "utf-8":
        raise DocumentError(
            f"This file starts with the byte order mark of UTF-8, but its coding line says '{encoding}'. "
            "Remove the coding line."
        )
    try:
        return body.decode(encoding)
    except UnicodeError as error:
        raise DocumentError(_why_undecodable(body, encoding, getattr(error, "start", 0))) from error


def _refuse_wide_or_binary(data: bytes) -> None:
    encoding = json.detect_encoding(data)
    # Many binary formats have zeros where unmarked UTF-16 has them, but don't read as ASCII in it.
    if encoding in ("utf-16", "utf-32") or (
        encoding.endswith(("-le", "-be")) and re.match("[\t\n\r -~]{2}", data[:8].decode(encoding, "replace"))
    ):
        raise DocumentError(
            f"This file is saved as {encoding[:6].upper()}, which Python can't read. {_SAVE_AS_UTF8}"
        )
    if b"\0" in data:
        raise DocumentError(_BINARY)


def _declared_encoding(body: bytes) -> str:
    """Return the encoding that the coding line names, or else UTF-8."""
    # Not by `tokenize.detect_encoding`, which fails in each version's own way on the lines refused below.
    if not (declared := _CODING_LINE.match(body)):
        return "utf-8"
    encoding = declared[1].decode()
    # Python takes any name that starts like these, such as Emacs's `utf-8-unix`.
    if usual := re.fullmatch(
        r"(?i)(utf[-_]8|latin[-_]1|iso[-_]8859[-_]1|iso[-_]latin[-_]1)([-_].*)?", encoding
    ):
        return "utf-8" if usual[1].lower().startswith("utf") else "iso-8859-1"
    # A coding line is read as ASCII, so it can't name the likes of UTF-16 or rot13.
    with suppress(LookupError, UnicodeError):
        if b"# coding".decode(encoding) == "# coding":
            return encoding
    raise DocumentError(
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


def saved_text(content: bytes, errors: str = "strict") -> str:
    """Return the text of a file in UTF-8, UTF-16 or UTF-32, without its byte order mark."""
    # This is how `json.loads` reads bytes, and so notebooks too. Nothing in it is particular to JSON.
    return content.decode(json.detect_encoding(content), errors)
