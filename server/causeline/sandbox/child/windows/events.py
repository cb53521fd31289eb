"""Event patterns such as `<KeyPress-Up>`, and the events that a user would make to match them."""

from __future__ import annotations

import re
from typing import NamedTuple

from .tcl import TclError

_TYPES = {"KeyPress": "Key", "ButtonPress": "Button"}
_MODIFIERS = """Alt Any B1 B2 B3 B4 B5 Button1 Button2 Button3 Button4 Button5 Command Control Double Lock
    Meta Option Shift Triple"""
_OTHER_TYPES = """Activate Button ButtonRelease Configure Deactivate Destroy Enter Expose FocusIn FocusOut Key
    KeyRelease Leave Map Motion MouseWheel Unmap Visibility"""
_KEYS = "BackSpace Delete Down End Escape Home Left Return Right Tab Up minus plus space"
# Tk knows thousands of keys, so a name is rejected only if it is known to be none of them.
_NO_KEYS = """arrowdown arrowleft arrowright arrowup click ctrl enter esc spacebar"""
_CHARACTERS = {"Return": "\r", "space": " ", "Escape": "\x1b", "BackSpace": "\b", "Tab": "\t"}
# A drag comes between a press and a release.
_ORDER = ("Enter", "FocusIn", "Key", "KeyRelease", "Button", "Motion", "ButtonRelease", "MouseWheel")
_AFTERWARDS = ("FocusOut", "Leave")
_CODES = {"Key": 2, "KeyRelease": 3, "Button": 4, "ButtonRelease": 5, "Motion": 6, "MouseWheel": 38}


class Pattern(NamedTuple):
    modifiers: tuple[str, ...]
    kind: str
    detail: str  # the key or button, or nothing for any

    @property
    def turn(self) -> int | None:
        """Its place in the order in which a user makes events, or None if the user makes none."""
        order = (*_ORDER, *_AFTERWARDS)
        return order.index(self.kind) if self.kind in order else None

    @property
    def is_key(self) -> bool:
        return self.kind.startswith("Key")

    @property
    def is_aimed(self) -> bool:
        """Whether a real user would choose where to click, or which key to press."""
        return not self.detail if self.is_key else self.kind.startswith(("Button", "Motion"))

    def __str__(self) -> str:
        return f"<{'-'.join(filter(None, (*self.modifiers, self.kind, self.detail)))}>"


def parse_pattern(sequence: str) -> Pattern:
    """Return the pattern of a sequence's last event."""
    if sequence.startswith("<<"):
        return Pattern((), sequence[1:-1], "")
    if not (found := re.search(r"<([^<>]*)>$", sequence)):
        return Pattern((), "Key", sequence[-1:])
    words = [_TYPES.get(word, word) for word in found[1].replace("-", " ").split()]
    modifiers = tuple(word for word in words if word in _MODIFIERS.split())
    if words[-2:] in (["Key", "Enter"], ["KeyRelease", "Enter"]):  # `Enter` is the mouse's event.
        raise TclError('bad event type or keysym "Enter"')
    kind = next((word for word in words if word in _OTHER_TYPES.split()), "")
    details = [word for word in words if word not in modifiers and word != kind]
    for word in details:
        _check_key(word)
    detail = details[-1] if details else ""
    return Pattern(modifiers, kind or ("Button" if detail in tuple("12345") else "Key"), detail)


def _check_key(word: str) -> None:
    real = f"{_KEYS} {_MODIFIERS} {_OTHER_TYPES} {' '.join(_TYPES)}".split()
    if word not in real and word.lower() in (*map(str.lower, real), *_NO_KEYS.split()):
        raise TclError(f'bad event type or keysym "{word}"')


def event_fields(pattern: Pattern, widget: str, x: int, y: int) -> dict[str, str]:
    """Return what Tk puts in the place of each `%` field of a binding."""
    key = (pattern.detail or "a") if pattern.is_key else "??"
    character = _CHARACTERS.get(key, key if len(key) == 1 else "") if pattern.is_key else "??"
    code = ord(character) if len(character) == 1 else 0
    numbers = {"#": 1, "s": 0, "t": 1000, "x": x, "y": y, "X": x, "Y": y, "E": 0, "k": code, "N": code}
    numbers |= {"T": _CODES.get(pattern.kind, 35), "D": 120 * (pattern.kind == "MouseWheel")}
    button = (pattern.detail or "1") if pattern.kind.startswith("Button") else "??"
    return {
        **{name: str(n) for name, n in numbers.items()},
        "K": key,
        "A": character,
        "W": widget,
        "b": button,
    }


def handlers_in(script: str) -> list[tuple[str, list[str]]]:
    """Return the commands that one of tkinter's bindings calls, each with the names of its `%` fields."""
    calls = re.findall(r'"\[(\S+)((?: %\S)*)\]"', script)
    return [(name, [field[1] for field in fields.split()]) for name, fields in calls]
