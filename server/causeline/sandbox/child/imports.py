"""Decides what may be imported, and adapts certain modules as soon as they are."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec
from itertools import islice
from types import ModuleType
from typing import Any, Callable

from .access import Installation
from .frames import Authors
from .report import RefusedError
from .violation import Refuse

Adapter = Callable[[ModuleType], None]

_MOST_LISTED = 300

# Windows, sound, and control of the keyboard, mouse and clipboard. `_tkinter` has a stand-in in windows/.
_WINDOWS = """_curses _tkinter appJar arcade curses customtkinter dearpygui easygui FreeSimpleGUI gi glfw
    guizero idlelib keyboard kivy mouse OpenGL panda3d pgzero pgzrun playsound pyautogui pygame pyglet
    pynput pyperclip PyQt5 PyQt6 PySide2 PySide6 PySimpleGUI pyttsx3 pyxel turtledemo
    ursina vpython winsound wx""".split()  # noqa: SIM905
# Standard modules that reach files or the system without the audit hook hearing of it.
_UNGUARDED = """_ctypes _dbm _gdbm _interpreters _msi _sqlite3 _testcapi _testinternalcapi _testlimitedcapi
    _xxsubinterpreters ctypes nis ossaudiodev spwd sqlite3""".split()  # noqa: SIM905
# pytest and all that it needs. They are plain Python, which the guards hold as they do the program.
FOR_TESTS = """_pytest colorama exceptiongroup gradescope_utils iniconfig packaging pluggy py pygments pytest
    tomli typing_extensions""".split()  # noqa: SIM905


class ImportGuard:
    """The first finder on `sys.meta_path`."""

    def __init__(
        self,
        installation: Installation,
        authors: Authors,
        refuse: Refuse,
        adapters: dict[str, Adapter],
        libraries: bool,
    ) -> None:
        self._installation = installation
        self._authors = authors
        self._refuse = refuse
        self._adapters = adapters
        self._libraries = libraries

    def install(self) -> None:
        for name, adapt in self._adapters.items():
            if name in sys.modules:
                adapt(sys.modules[name])
        for name in [] if self._libraries else list(sys.modules):
            if name.partition(".")[0] in _UNGUARDED:
                del sys.modules[name]  # the kernel guards have used ctypes
        sys.meta_path.insert(0, self)

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        finders = (each for each in sys.meta_path if each is not self and hasattr(each, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        if spec is None:
            return None
        origin = spec.origin if spec.has_location else next(iter(spec.submodule_search_locations or ()), None)
        if origin is not None and self._authors.of(origin) in ("program", "neighbour"):
            if not self._libraries and origin.endswith(tuple(EXTENSION_SUFFIXES)):
                self._refuse_import("unguarded", name)
            return spec
        package = name.partition(".")[0]
        if package in _WINDOWS:
            self._refuse_import("window", package)
        if not self._libraries and package in _UNGUARDED:
            self._refuse_import("unguarded", package)
        is_plain = origin is None or (package in FOR_TESTS and not origin.endswith(tuple(EXTENSION_SUFFIXES)))
        if not self._libraries and not is_plain and not self._installation.is_standard(origin or ""):
            self._refuse_import("library", package)
        if name in self._adapters and spec.loader is not None:
            spec.loader = _AdaptingLoader(spec, self._adapters[name])  # type: ignore[assignment]
        return spec

    def _refuse_import(self, reason: str, name: str) -> None:
        try:
            self._refuse(reason, name)
        except RefusedError as refusal:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name) from refusal


class _AdaptingLoader:
    def __init__(self, spec: ModuleSpec, adapt: Adapter) -> None:
        self._spec = spec
        self._loader: Any = spec.loader
        self._adapt = adapt

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        module.__loader__ = self._spec.loader = self._loader
        self._loader.exec_module(module)
        self._adapt(module)


def forget_shadowed_modules(folder: str, startup_modules: frozenset[str]) -> None:
    """Lets a student's `random.py` win over the one that the worker has loaded, as in real Python."""
    with os.scandir(folder) as listing:
        entries = [entry.name for entry in islice(listing, _MOST_LISTED)]
    if len(entries) == _MOST_LISTED:  # asking for each module is then quicker than reading on
        wanted = (name + ending for name in sys.modules if "." not in name for ending in (".py", ""))
        entries = [entry for entry in wanted if os.access(os.path.join(folder, entry), os.F_OK)]
    shadowed = set()
    for entry in entries:
        name = entry.removesuffix(".py")
        if name not in sys.modules or name in startup_modules:
            continue
        if name != entry or os.path.exists(os.path.join(folder, name, "__init__.py")):
            shadowed.add(name)
    for name in list(sys.modules) if shadowed else ():
        if name.partition(".")[0] in shadowed:
            del sys.modules[name]
