"""The stand-in for the module `_tkinter`."""

from __future__ import annotations

from types import ModuleType
from typing import Any, Callable, NoReturn

from . import tcl
from .callback import Callback
from .interpreter import VERSION, Interpreter
from .tcl import TclError
from .user import User

_NOT_IMITATED = """adderrorinfo createfilehandler createtimerhandler deletefilehandler dooneevent evalfile
    exprboolean exprdouble exprlong exprstring interpaddr record"""
# The only Tcl code that is understood. The first centres a window.
_KNOWN_CODE = {"tk::PlaceWindow": "", "return $ttk::currentTheme": "default"}


def fill_module(module: ModuleType, user: User) -> None:
    def create(*options: Any) -> App:
        user.applications.append(interpreter := Interpreter(user))
        return App(interpreter)

    vars(module).update(
        create=create,
        TclError=TclError,
        TkappType=App,
        Tcl_Obj=type("Tcl_Obj", (), {}),
        TK_VERSION=VERSION,
        TCL_VERSION=VERSION,
        READABLE=2,
        WRITABLE=4,
        EXCEPTION=8,
    )


class App:
    """Stands in for `_tkinter`'s app. It adds no public name, as a `Tk` looks here for any that it lacks."""

    __slots__ = ("_tcl",)

    def __init__(self, interpreter: Interpreter) -> None:
        self._tcl = interpreter

    def __getattr__(self, name: str) -> Any:
        if name in _NOT_IMITATED.split():
            self._stop(name)
        raise AttributeError(f"'_tkinter.tkapp' object has no attribute {name!r}")

    def _stop(self, subject: str) -> NoReturn:
        self._tcl.user.report.block_as("system", f"tkinter: {subject}")

    def _imitate(self, subject: tuple[Any, ...], function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            result = function(*arguments)
        except (TclError, RecursionError, MemoryError):
            raise
        except Exception:  # Also a slip of the stand-in's own must not pass for the student's.
            words = [word for word in subject if type(word) is str]
            widget = self._tcl.widgets.get(words[0]) if words else None
            self._stop(" ".join([widget.kind, *words[1:]] if widget else words))
        return "" if result is None else result

    def call(self, *words: Any) -> Any:
        words = words[0] if len(words) == 1 and isinstance(words[0], tuple) else words
        end = next((index for index, word in enumerate(words) if word is None), None)
        return self._imitate(words[:2], self._tcl.call, *words[:end])

    def eval(self, code: str) -> str:
        known = (answer for start, answer in _KNOWN_CODE.items() if code.lstrip(":").startswith(start))
        answer = next(known, None)
        return self._stop("eval") if answer is None else answer

    def getvar(self, name: Any) -> Any:
        return self._imitate(("getvar",), self._tcl.get_variable, str(name))

    def setvar(self, name: Any, value: Any) -> None:
        self._imitate(("setvar",), self._tcl.set_variable, str(name), value)

    def unsetvar(self, name: Any) -> None:
        """Keep the value, as a widget that shows the variable does."""

    globalgetvar, globalsetvar, globalunsetvar = getvar, setvar, unsetvar

    def createcommand(self, name: str, function: Any) -> None:
        self._tcl.callbacks[name] = Callback(function, self._tcl.user.report)

    def deletecommand(self, name: str) -> None:
        self._tcl.callbacks.pop(name, None)

    def mainloop(self, threshold: int = 0) -> None:
        self._imitate(("mainloop",), self._tcl.user.main_loop)

    def quit(self) -> None:
        self._tcl.user.has_quit = True

    def wantobjects(self, *wanted: Any) -> bool:
        return True

    def loadtk(self) -> None:
        """Do nothing, as the widgets are there from the start."""

    getint, getdouble = staticmethod(tcl.integer), staticmethod(tcl.number)
    getboolean, splitlist = staticmethod(tcl.boolean), staticmethod(tcl.split)
