"""Printing for the instructor's commands."""

import re
from pathlib import Path

from causeline.words import printable


def say(*lines: str) -> None:
    for line in lines:
        print(printable(line), flush=True)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def as_argument(path: Path) -> str:
    """As it would be typed. Double quotes work in every shell, Windows' too."""
    return str(path) if re.fullmatch(r"[\w./\\:-]+", str(path)) else f'"{path}"'
