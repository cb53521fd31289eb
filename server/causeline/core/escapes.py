"""The escape sequences with which a program colours its output, or moves a terminal's cursor."""

import re

ESCAPE = r"\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)?|\x1b\[[0-?]*[ -/]*[@-~]|\x1b[()]?.?"


def without_styles(text: str) -> str:
    return re.sub(ESCAPE, "", text)
