"""The options that Tk's widgets have, and the values that it rejects."""

from __future__ import annotations

from collections.abc import Collection
from functools import cache
from typing import Any

from .colours import rgb_of
from .tcl import TclError, pixels, split, text_of

_BORDER = "background borderwidth cursor relief takefocus "
_BOX = _BORDER + "highlightbackground highlightcolor highlightthickness "
_FRAME = _BOX + "backgroundimage bgimg class colormap container height padx pady tile visual width "
_LABEL = (
    _BOX
    + """activebackground activeforeground anchor bitmap compound disabledforeground font
    foreground height image justify padx pady state text textvariable underline width wraplength """
)
_TOGGLE = (
    _LABEL
    + """command indicatoron offrelief overrelief selectcolor selectimage tristateimage
    tristatevalue variable """
)
_SELECTS = "selectbackground selectborderwidth selectforeground state width xscrollcommand "
_INSERTS = _SELECTS + "insertbackground insertborderwidth insertofftime insertontime insertwidth "
_ENTRY = (
    _BOX
    + _INSERTS
    + """disabledbackground disabledforeground exportselection font foreground
    invalidcommand invcmd justify placeholder placeholderforeground readonlybackground textvariable validate
    validatecommand vcmd """
)
_SLIDER = _BOX + "activebackground command orient repeatdelay repeatinterval troughcolor width "
_THEMED = "class cursor style takefocus "
_THEMED_LABEL = _THEMED + "compound image justify padding state text textvariable underline width "
_THEMED_ENTRY = (
    _THEMED
    + """background exportselection font foreground invalidcommand justify placeholder
    placeholderforeground show state textvariable validate validatecommand width xscrollcommand """
)
_THEMED_FRAME = _THEMED + "borderwidth height padding relief width "

# Those of Tk 8.6 and of Tk 9 together. A widget that isn't listed takes any option.
_OPTIONS = {
    "button": _LABEL + "command default overrelief repeatdelay repeatinterval",
    "canvas": _BOX
    + _INSERTS
    + """closeenough confine height offset scrollregion xscrollincrement
        yscrollcommand yscrollincrement""",
    "checkbutton": _TOGGLE + "offvalue onvalue",
    "entry": _ENTRY + "show",
    "frame": _FRAME,
    "label": _LABEL,
    "labelframe": _FRAME + "font foreground labelanchor labelwidget text",
    "listbox": _BOX
    + _SELECTS
    + """activestyle disabledforeground exportselection font foreground height
        justify listvariable selectmode setgrid yscrollcommand""",
    "menu": _BORDER
    + """activebackground activeborderwidth activeforeground activerelief disabledforeground
        font foreground postcommand selectcolor tearoff tearoffcommand title type""",
    "menubutton": _LABEL + "direction indicatoron menu",
    "message": _BOX + "anchor aspect font foreground justify padx pady text textvariable width",
    "radiobutton": _TOGGLE + "value",
    "scale": _SLIDER
    + """bigincrement digits font foreground from label length resolution showvalue
        sliderlength sliderrelief state tickinterval to variable""",
    "scrollbar": _SLIDER + "activerelief elementborderwidth jump",
    "spinbox": _ENTRY
    + """activebackground buttonbackground buttoncursor buttondownrelief buttonuprelief
        command format from increment repeatdelay repeatinterval to values wrap""",
    "text": _BOX
    + _INSERTS
    + """autoseparators blockcursor endline exportselection font foreground height
        inactiveselectbackground insertunfocussed maxundo padx pady setgrid spacing1 spacing2 spacing3
        startline tabs tabstyle undo wrap yscrollcommand""",
    "toplevel": _FRAME + "menu screen use",
    "ttk::button": _THEMED_LABEL + "command default",
    "ttk::checkbutton": _THEMED_LABEL + "command offvalue onvalue variable",
    "ttk::combobox": _THEMED_ENTRY + "height postcommand values",
    "ttk::entry": _THEMED_ENTRY,
    "ttk::frame": _THEMED_FRAME,
    "ttk::label": _THEMED_LABEL + "anchor background borderwidth font foreground relief wraplength",
    "ttk::labelframe": _THEMED_FRAME + "labelanchor labelwidget text underline",
    "ttk::radiobutton": _THEMED_LABEL + "command value variable",
}
_SHORT_NAMES = {"bg": "background", "fg": "foreground", "bd": "borderwidth"}
_COLOURS = ("ground", "color", "fill", "outline")
_DISTANCES = ("borderwidth", "height", "highlightthickness", "length", "padx", "pady", "width", "wraplength")
_WORDS = {
    "anchor": ("anchor", "n ne e se s sw w nw center"),
    "justify": ("justification", "left right center"),
    "orient": ("orient", "horizontal vertical"),
    "relief": ("relief", "flat groove raised ridge solid sunken"),
    "state": ("state", "active disabled hidden normal readonly"),
}


@cache
def options_of(kind: str) -> frozenset[str]:
    return frozenset(_OPTIONS.get(kind, "").split())


def full_name(name: str, known: Collection[str]) -> str:
    """Return the option that a name stands for. Tk takes any unambiguous start of one."""
    if name in known or not known:
        return name
    if _SHORT_NAMES.get(name) in known and "style" not in known:  # ttk's widgets have no short names
        return _SHORT_NAMES[name]
    meant = sorted(each for each in known if each.startswith(name))
    if not meant:
        raise TclError(f'unknown option "-{name}"')
    return meant[0]


def check_value(name: str, value: Any) -> None:
    """Raise Tk's error if no classic widget or canvas item takes this value for the option."""
    if value == "":
        return
    if name.endswith(_COLOURS):
        rgb_of(text_of(value))
    elif name in _DISTANCES:
        pixels(value)
    elif name in _WORDS:
        check_word(*_WORDS[name], value)
    elif name == "font":
        _check_font(split(value))


def check_word(title: str, words: str, value: Any) -> None:
    *others, last = words.split()
    if not any(word.startswith(text_of(value)) for word in (*others, last)):
        raise TclError(f'bad {title} "{text_of(value)}": must be {", ".join(others)}, or {last}')


def _check_font(parts: tuple[Any, ...]) -> None:
    if len(parts) < 2 or text_of(parts[0]).startswith(("-", "*")):
        return
    size = text_of(parts[1])
    if not size.strip().lstrip("+-")[:1].isdigit():
        raise TclError(f'expected integer but got "{size}"')
    for style in split(parts[2]) if len(parts) == 3 else parts[2:]:
        if style not in ("normal", "bold", "roman", "italic", "underline", "overstrike"):
            raise TclError(f'unknown font style "{text_of(style)}"')
