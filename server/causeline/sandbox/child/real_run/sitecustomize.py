"""Python loads this before a program that `causeline run` starts. It notes what is typed, and any crash.

The program must find all else as `python FILE` leaves it, so this takes itself off the path again, and
imports nothing more until there is a crash to describe.
"""

import atexit
import io
import os
import sys

_REPORT, _OLD_PATH = "CAUSELINE_RUN_REPORT", "CAUSELINE_RUN_PYTHONPATH"
_MOST_TYPED = 1 << 20
_FOLDER = os.path.dirname(__file__)
_typed = bytearray()
_open = open


class _Keyboard(io.FileIO):
    """Standard input, which remembers what is read from it."""

    def readinto(self, buffer: "memoryview") -> int:  # type: ignore[override]
        try:
            size = super().readinto(buffer)
        except BaseException as error:
            error.__traceback__ = None  # The program's traceback must not show this file.
            raise
        _note(bytes(buffer[: size or 0]))
        return size

    def readall(self) -> bytes:
        try:
            data = super().readall()
        except BaseException as error:
            error.__traceback__ = None
            raise
        _note(data)
        return data


def _note(data: bytes) -> None:
    if len(_typed) < _MOST_TYPED:
        _typed.extend(data)


def _listen() -> str:
    """Start noting the input, and return its encoding."""
    old = sys.stdin
    if not isinstance(old, io.TextIOWrapper):
        return "utf-8"
    encoding, is_terminal = old.encoding, old.isatty()

    def on_event(event: str, arguments: "tuple[str, ...]") -> None:
        if event == "builtins.input/result":
            _note(f"{arguments[0]}\n".encode(encoding, "replace"))

    if is_terminal:  # There `input` reads past sys.stdin.
        sys.addaudithook(on_event)
    if type(getattr(old.buffer, "raw", None)) is io.FileIO:  # Windows' console is no plain file.
        keyboard = _Keyboard(0, closefd=False)
        keyboard.name = old.name
        newline = None if os.name == "nt" else "\n"
        new = io.TextIOWrapper(io.BufferedReader(keyboard), encoding, old.errors, newline, is_terminal)
        for name in ("stdin", "__stdin__"):
            setattr(sys, name, new)
        setattr(new, "mode", "r")  # noqa: B010
    return encoding


def _report(path: str, process: int, encoding: str, own_path: "list[str]") -> None:
    error = getattr(sys, "last_value", None)
    if not isinstance(error, Exception) or os.getpid() != process:
        return
    chance = _random_state()
    # One of the student's files may be named like a module that is needed here.
    sys.path[:] = own_path
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if name != "__main__" and isinstance(file, str) and not file.startswith(tuple(own_path)):
            del sys.modules[name]
    import json
    from importlib import import_module

    package = sys.modules["_causeline_child"] = type(sys)("_causeline_child")
    package.__path__ = [os.path.dirname(_FOLDER)]
    crash = import_module(".post_mortem", package.__name__).crash_report(
        error, sys.last_traceback, lambda file: not file.startswith(("<", *own_path))
    )
    with _open(path, "w", encoding="ascii") as file:
        json.dump({"stdin": _typed.decode(encoding, "replace"), "crash": crash, "random_state": chance}, file)


def _random_state() -> "tuple[int, ...]":
    """Return the words of `random`'s generator. Read again from the first, they repeat up to 624 draws."""
    generator = getattr(sys.modules.get("random"), "_inst", None)
    return generator.getstate()[1][:-1] if generator else ()


def _quietly_report(*arguments: object) -> None:
    try:  # noqa: SIM105 - importing contextlib would show in the program.
        _report(*arguments)  # type: ignore[arg-type]
    except Exception:
        pass  # The program's own traceback has been shown, and ours would only confuse.


def _start() -> None:
    report = os.environ.pop(_REPORT)
    os.environ["PYTHONPATH"] = os.environ.pop(_OLD_PATH, "")
    if not os.environ["PYTHONPATH"]:
        del os.environ["PYTHONPATH"]
    sys.path[:] = [entry for entry in sys.path if entry != _FOLDER]
    prefixes = (sys.base_prefix, sys.prefix, sys.base_exec_prefix)
    own_path = [entry for entry in sys.path if entry.startswith(prefixes) or entry.endswith("-packages")]
    atexit.register(_quietly_report, report, os.getpid(), _listen(), own_path)
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)  # the installation's own, if it has one
    except ImportError:
        sys.modules[__name__] = ours


if _REPORT in os.environ:
    _start()
