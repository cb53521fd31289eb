"""The commands `pack`, `grid`, `place`, `wm` and `winfo`."""

from __future__ import annotations

import re
from typing import Any

from .colours import rgb_of
from .options import check_value, check_word
from .tcl import NotImitatedError, TclError, boolean, integer, number, pairs, pixels, text_of
from .widget import Application, Widget, Window, query

_OPTIONS = {
    "pack": "after anchor before expand fill in ipadx ipady padx pady side",
    "grid": "column columnspan in ipadx ipady padx pady row rowspan sticky",
    "place": "anchor bordermode height in relheight relwidth relx rely width x y",
}
_SCREEN = {
    "screenwidth": 1920,
    "screenheight": 1080,
    "screenmmwidth": 508,
    "screenmmheight": 286,
    "depth": 24,
}
_POSITIONS = ("x", "y", "rootx", "rooty", "pointerx", "pointery", "vrootx", "vrooty")
_STATES = {"withdraw": "withdrawn", "deiconify": "normal", "iconify": "iconic"}
_GEOMETRY = r"=?(?:(\d+)x(\d+))?(?:[+-]-?\d+[+-]-?\d+)?"


def manage(manager: str, tcl: Application, verb: str, path: Any, *words: Any) -> Any:
    if verb in ("forget", "remove") and str(path) not in tcl.widgets:
        return ""
    widget = tcl.widget(path)
    slaves = [each for each in widget.slaves if each.manager == manager]
    if verb == "configure":
        _place(widget, manager, pairs(words))
    elif verb in ("forget", "remove") and widget.manager == manager:
        widget.put_in(widget.master, "")
    elif verb == "propagate" and words:
        widget.propagates = boolean(words[0])
    elif verb == "info":
        return query({"in": str(widget.master and widget.master.path), **widget.place}, ()) * bool(
            widget.manager
        )
    elif verb in ("slaves", "content"):
        found = [each.path for each in slaves if pairs(words).items() <= each.place.items()]
        return tuple(reversed(found) if manager == "grid" else found)
    elif verb == "size":
        return tuple(max((each.place[axis] + 1 for each in slaves), default=0) for axis in ("column", "row"))
    elif verb in ("bbox", "location"):
        raise NotImitatedError
    return ""


def _place(widget: Widget, manager: str, given: dict[str, Any]) -> None:
    options = {_option(manager, name): value for name, value in given.items()}
    for name, value in options.items():
        _check_placing(name, value)
    if isinstance(widget, Window):
        raise NotImitatedError
    master = widget.tcl.widget(options["in"]) if "in" in options else widget.master or widget.parent
    assert master
    others = [each for each in master.slaves if each is not widget]
    rival = {"pack": "grid", "grid": "pack"}.get(manager)
    is_plain = master.propagates and not hasattr(master, "do_add") and master.kind != "canvas"
    if is_plain and any(each.manager == rival for each in others):
        raise TclError(
            f"cannot use geometry manager {manager} inside {master.path} "
            f"which already has slaves managed by {rival}"
        )
    widget.place.update(options)
    if manager == "grid":
        next_row = max((each.place["row"] + 1 for each in others if each.manager == "grid"), default=0)
        cell = {"row": int(widget.place.get("row", next_row)), "column": int(widget.place.get("column", 0))}
        widget.place = {"rowspan": 1, "columnspan": 1, **widget.place, **cell}
    widget.put_in(master, manager)


def _option(manager: str, name: str) -> str:
    *others, last = known = _OPTIONS[manager].split()
    if not (meant := [each for each in known if each.startswith(name)]):
        listed = ", ".join(f"-{each}" for each in others)
        raise TclError(
            f'unknown option "-{name}"'
            if manager == "place"
            else f'bad option "-{name}": must be {listed}, or -{last}'
        )
    return name if name in known else meant[0]


def _check_placing(name: str, value: Any) -> None:
    if name == "side":
        check_word("side", "top bottom left right", value)
    elif name == "fill":
        check_word("fill style", "none x y both", value)
    elif name == "anchor":
        check_value(name, value)
    elif name == "sticky" and text_of(value).lower().strip("nesw, \t"):
        raise TclError(f'bad stickyness value "{value}": must be a string containing n, e, s, and/or w')
    elif name in ("row", "column") and integer(value) < 0:
        raise TclError(f'bad {name} value "{value}": must be a non-negative integer')
    elif name in ("x", "y"):
        pixels(value)
    elif name in ("relx", "rely"):
        number(value)


def window_manager(tcl: Application, verb: str, path: Any, *words: Any) -> Any:
    window = tcl.widget(path)
    if not isinstance(window, Window):
        raise NotImitatedError
    if verb == "geometry":
        return _geometry(window, *words)
    if verb == "title" and words:
        words = (text_of(words[0]),)
    if verb in _STATES:
        window.settings["state"] = _STATES[verb]
    elif verb == "attributes" and len(words) < 2:
        return window.settings.get(text_of(words), 0)
    elif words:
        window.settings[words[0] if verb == "attributes" else verb] = (
            words[-1] if verb != "resizable" else words
        )
    elif verb in ("minsize", "maxsize", "resizable"):
        return window.size
    else:
        return window.settings.get(verb, "")
    return ""


def _geometry(window: Window, wanted: Any = None) -> str:
    if wanted is None:
        return "{}x{}+0+0".format(*window.size)
    if not (found := re.fullmatch(_GEOMETRY, text_of(wanted))):
        raise TclError(f'bad geometry specifier "{text_of(wanted)}"')
    if found[1]:
        window.options.update(width=int(found[1]), height=int(found[2]))
    return ""


def window_info(tcl: Application, verb: str, path: Any, *words: Any) -> Any:
    if verb == "exists":
        return int(text_of(path) in tcl.widgets)
    widget = tcl.widget(path)
    if verb == "rgb":
        return tuple(257 * part for part in rgb_of(text_of(words[0])))
    if verb in _SCREEN or verb in _POSITIONS:
        return _SCREEN.get(verb, 0)
    if verb.endswith(("width", "height")):
        return widget.size[verb.endswith("height")]
    if verb == "children":
        return tuple(each.path for each in tcl.widgets.values() if each.parent is widget)
    if verb in ("pixels", "fpixels"):
        return pixels(words[0]) if verb == "fpixels" else round(pixels(words[0]))
    return {
        "class": "Tk" if widget.path == "." else widget.kind.title().replace("Ttk::", "T"),
        "geometry": "{}x{}+0+0".format(*widget.size),
        "ismapped": int(widget.is_shown),
        "viewable": int(widget.is_shown),
        "manager": widget.manager,
        "name": widget.path.rpartition(".")[2],
        "parent": widget.parent.path if widget.parent else "",
        "toplevel": widget.window.path,
    }[verb]


def restack(to_top: bool, tcl: Application, path: Any, *other: Any) -> None:
    widget = tcl.widget(path)
    if widget.master and widget.manager:
        widget.master.slaves.remove(widget)
        widget.master.slaves.insert(len(widget.master.slaves) if to_top else 0, widget)
