"""Tcl's values and errors."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import Any

_TRUTHS = {"yes": True, "true": True, "on": True, "no": False, "false": False, "off": False}
_PIXELS_IN = {"c": 96 / 2.54, "i": 96, "m": 96 / 25.4, "p": 96 / 72}
_WORD = r'\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}|"([^"]*)"|((?:\\.|\S)+)'


class TclError(Exception):
    __module__ = "_tkinter"


class NotImitatedError(Exception):
    """The stand-in can't tell what Tk would do."""


def text_of(value: Any) -> str:
    if isinstance(value, (tuple, list)):
        words = map(text_of, value)
        return " ".join(f"{{{word}}}" if not word or " " in word else word for word in words)
    return str(int(value) if isinstance(value, bool) else value)


def stored(value: Any) -> Any:
    """Return a value as it would come back from Tcl."""
    if isinstance(value, (tuple, list)):
        return tuple(map(stored, value))
    if isinstance(value, bool):
        return int(value)
    return value if type(value) in (str, int, float, bytes) else str(value)


def split(value: Any) -> tuple[Any, ...]:
    if isinstance(value, (tuple, list)):
        return tuple(value)
    words = re.findall(_WORD, text_of(value), re.DOTALL)
    return tuple(braced or quoted or re.sub(r"\\(.)", r"\1", bare) for braced, quoted, bare in words)


def integer(value: Any) -> int:
    if isinstance(value, int):
        return value
    try:
        return int(text_of(value))
    except ValueError:
        raise TclError(f'expected integer but got "{text_of(value)}"') from None


def number(value: Any) -> float:
    try:
        return float(text_of(value))
    except ValueError:
        raise TclError(f'expected floating-point number but got "{text_of(value)}"') from None


def boolean(value: Any) -> bool:
    text = text_of(value).lower()
    meant = [truth for word, truth in _TRUTHS.items() if word.startswith(text)]
    try:
        return meant[0] if len(meant) == 1 else bool(float(text))
    except ValueError:
        raise TclError(f'expected boolean value but got "{text_of(value)}"') from None


def pixels(value: Any) -> float:
    if type(value) in (int, float):
        return float(value)
    text = text_of(value).strip()
    try:
        return float(text[:-1]) * _PIXELS_IN[text[-1]] if text[-1:] in _PIXELS_IN else float(text)
    except ValueError:
        raise TclError(f'bad screen distance "{text}"') from None


def whole_pixels(value: Any) -> int:
    length = pixels(value or 0)
    return round(length) if math.isfinite(length) else 0


def pairs(words: Sequence[Any]) -> dict[str, Any]:
    """Return options such as `-text Hello`, by their names without the dash."""
    if len(words) % 2:
        raise NotImitatedError
    return {str(name)[1:]: stored(value) for name, value in zip(words[::2], words[1::2])}


def is_option(word: Any) -> bool:
    return type(word) is str and word[:1] == "-" and word[1:2].isalpha()
