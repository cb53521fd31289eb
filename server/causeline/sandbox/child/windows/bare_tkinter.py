"""As much of `tkinter` as turtle needs, for a Python that has turtle alone, as Debian's does."""

from __future__ import annotations

from itertools import count
from types import ModuleType, SimpleNamespace
from typing import Any, Callable

from .tcl import TclError

_PASSED_ON = {
    **{name: (name,) for name in ("bbox", "canvasx", "canvasy", "coords", "delete", "itemconfigure", "type")},
    **{f"create_{kind}": ("create", kind) for kind in ("image", "line", "polygon", "text")},
    **{f"{axis}view{rest}": (f"{axis}view",) for axis in "xy" for rest in ("", "_moveto")},
    "config": ("configure",),
    "configure": ("configure",),
    "itemconfig": ("itemconfigure",),
    "find_all": ("find", "all"),
    "tag_lower": ("lower",),
    "tag_raise": ("raise",),
}
_MEASURES = ("height", "rgb", "screenheight", "screenwidth", "width")
_IGNORED = "blank call columnconfigure focus_force grid_forget rowconfigure set title wm_protocol"
_numbers = count()


def fill_module(module: ModuleType, create: Callable[[], Any], dialogs: dict[str, Any]) -> None:
    class Tk(_Widget):
        def __init__(self) -> None:
            self.tk, self._w, self._top = create(), ".", self

    kinds = {name: type(name, (_Widget,), {"KIND": name.lower()}) for name in ("Frame", "Scrollbar")}
    vars(module).update(kinds, Tk=Tk, Canvas=_Canvas, PhotoImage=_image, TclError=TclError)
    vars(module).update(SUNKEN="sunken", HORIZONTAL="horizontal", ROUND="round")
    vars(module).update(simpledialog=SimpleNamespace(**dialogs))


class _Widget:
    KIND = ""
    tk: Any
    _w: str
    _top: _Widget

    def __init__(self, master: _Widget, **options: Any) -> None:
        self.tk, self._top, self._w = master.tk, master._top, f"{master._w.rstrip('.')}.{next(_numbers)}"
        self.tk.call(self.KIND, self._w, *_words(options))

    def __getattr__(self, name: str) -> Any:
        if name in _PASSED_ON:
            target = vars(self).get("_canvas", self)._w
            return lambda *words, **options: self.tk.call(target, *_PASSED_ON[name], *words, *_words(options))
        if name.removeprefix("winfo_") in _MEASURES:
            return lambda *words: self.tk.call("winfo", name.removeprefix("winfo_"), self._w, *words)
        if name in _IGNORED.split():
            return lambda *words, **options: None
        if name.startswith("_"):
            raise AttributeError(name)
        return self.tk.call(name)  # which ends the run

    def cget(self, name: str) -> Any:
        return self.tk.call(self._w, "cget", f"-{name}")

    def pack(self, **options: Any) -> None:
        self.tk.call("pack", "configure", self._w)

    grid = pack

    def winfo_toplevel(self) -> _Widget:
        return self._top

    def geometry(self, wanted: str) -> None:
        self.tk.call("wm", "geometry", self._w, wanted)

    def update(self) -> None:
        self.tk.call("update")

    def destroy(self) -> None:
        self.tk.call("destroy", self._w)

    def after(self, delay: Any, function: Any = None) -> None:
        self.tk.call("after", delay, function and self._named(function))

    def after_idle(self, function: Any) -> None:
        self.after("idle", function)

    def bind(self, sequence: str, function: Any = None, add: Any = None) -> None:
        self.tk.call("bind", self._w, sequence, self._script(function))

    unbind = bind

    def _script(self, function: Any) -> str:
        def handle(x: str, y: str) -> None:
            function(SimpleNamespace(x=int(x), y=int(y)))

        return f'"[{self._named(handle)} %x %y]"' if function else ""

    def _named(self, function: Any) -> str:
        self.tk.createcommand(name := f"function{next(_numbers)}", function)
        return name


class _Canvas(_Widget):
    KIND = "canvas"

    def tag_bind(self, item: int, sequence: str, function: Any = None, add: Any = None) -> None:
        self.tk.call(self._w, "bind", item, sequence, self._script(function))

    tag_unbind = tag_bind


class _Image(str):
    def blank(self) -> None:
        """Do nothing, as an image has no pixels here."""


def _image(master: _Widget, **options: Any) -> _Image:
    return _Image(master.tk.call("image", "create", "photo", f"image{next(_numbers)}", *_words(options)))


def _words(options: dict[str, Any]) -> list[Any]:
    given = {name: value for name, value in options.items() if value is not None and not callable(value)}
    return [word for name, value in given.items() for word in (f"-{name}", value)]
