"""Gives a job its stand-in for `_tkinter`, adapts the modules above it, and reports what they did."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from ..imports import Adapter
from ..report import Report
from . import bare_tkinter, tkapp
from .dialogs import ask
from .drawing import drawing_of
from .turtles import Turtles
from .user import User

_PACKAGES = ("_tkinter", "tkinter", "turtle")
_QUESTIONS = {"askstring": str, "askinteger": int, "askfloat": float}


class WindowModules:
    """A finder that stands before the import guard, which still refuses the real `_tkinter`."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._user: User | None = None
        self._turtles: Turtles | None = None

    def forget_real_ones(self) -> None:
        if "_tkinter" in sys.modules:  # A warm library has loaded the real one.
            _forget_modules()

    def adapters(self) -> dict[str, Adapter]:
        return {
            "tkinter": _skip_profiles,
            "tkinter.simpledialog": lambda module: vars(module).update(self._questions()),
            "turtle": self._adapt_turtle,
        }

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        is_turtle_loading = "turtle" in sys.modules and not hasattr(sys.modules["turtle"], "Turtle")
        is_for_turtle = name == "tkinter" and is_turtle_loading
        is_ours = name == "_tkinter" or (is_for_turtle and not PathFinder.find_spec(name))
        return ModuleSpec(name, self) if is_ours else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if module.__name__ == "tkinter":
            bare_tkinter.fill_module(module, __import__("_tkinter").create, self._questions())
            return
        if not self._user:
            self._user = User(self._report)
            self._report.exit_hooks.append(self._add_to_report)
        tkapp.fill_module(module, self._user)

    def _questions(self) -> dict[str, Any]:
        assert self._user
        return {name: partial(ask, self._user, kind) for name, kind in _QUESTIONS.items()}

    def _adapt_turtle(self, turtle: Any) -> None:
        if turtle.TK.__spec__.loader is self:
            del sys.modules["tkinter"]  # The program itself must find it missing.
        if self._user:
            self._turtles = Turtles(turtle, self._user)

    def _add_to_report(self, error: BaseException | None) -> None:
        assert self._user
        facts = self._report.facts["window"] = self._user.facts()
        with suppress(Exception):  # The program may have left a turtle in any state.
            canvas = self._turtles and self._turtles.finish()
            facts["drawing"] = drawing_of(canvas) if canvas else None
        # The next run of a batch starts with no window.
        self._user = self._turtles = None
        _forget_modules()


def _skip_profiles(tkinter: Any) -> None:
    tkinter.Tk.readprofile = lambda *arguments: None  # It would run files in the home folder.


def _forget_modules() -> None:
    for name in list(sys.modules):
        if name.partition(".")[0] in _PACKAGES:
            del sys.modules[name]
