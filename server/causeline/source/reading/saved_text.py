"""Decodes text files other than programs, such as course files and Moodle exports."""

import json


def saved_text(content: bytes, errors: str = "strict") -> str:
    """Return the text of a file in UTF-8, UTF-16 or UTF-32, without its byte order mark."""
    # This is how `json.loads` reads bytes, and so notebooks too. Nothing in it is particular to JSON.
    return content.decode(json.detect_encoding(content), errors)
