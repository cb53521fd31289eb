"""Text files other than programs, such as course files, as editors save them."""

import codecs


def saved_text(content: bytes, errors: str = "strict") -> str:
    """UTF-8, or the UTF-16 that Notepad and PowerShell write with a byte order mark."""
    is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return content.decode("utf-16" if is_utf16 else "utf-8-sig", errors)
