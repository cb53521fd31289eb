"""The commands for fonts and themes, which answer as a plain desktop would."""

from __future__ import annotations

from typing import Any

from .tcl import NotImitatedError, pairs, text_of
from .widget import Application, query

_FONT = {"family": "Arial", "size": 10, "weight": "normal", "slant": "roman", "underline": 0, "overstrike": 0}
_METRICS = {"ascent": 12, "descent": 3, "linespace": 15, "fixed": 0}
_NAMED_FONTS = "Default Text Fixed Menu Heading Caption SmallCaption Icon Tooltip"
_THEMES = ("clam", "alt", "default", "classic")


def font(tcl: Application, verb: str, *words: Any) -> Any:
    if verb == "names":
        return (*(f"Tk{name}Font" for name in _NAMED_FONTS.split()), *tcl.fonts)
    if verb == "families":
        return "Arial", "Courier", "Helvetica", "Times"
    name, rest = text_of(words[0]), words[3:] if words[1:2] == ("-displayof",) else words[1:]
    if verb == "create":
        tcl.fonts[name] = _FONT | pairs([_read(word) for word in rest])
        return name
    if verb.startswith("config") or verb == "actual":
        return query(tcl.fonts.setdefault(name, dict(_FONT)), tuple(map(_read, rest)))
    if verb == "metrics":
        return query(dict(_METRICS), rest)
    return 7 * len(text_of(rest[0])) if verb == "measure" else ""


def _read(word: Any) -> Any:
    return int(word) if text_of(word).removeprefix("-").isdecimal() else word


def style(tcl: Application, verb: str, *words: Any) -> Any:
    if verb == "theme" and words in (("names",), ("use",)):
        return _THEMES if words[0] == "names" else "default"
    is_question = verb == "lookup" or len(words) < (2 if verb == "layout" else 3)
    if is_question and verb != "theme":
        raise NotImitatedError
    return ""
