"""Why the libraries that run the model can't be had on a computer, and what to do about it."""

import platform
import sys
import sysconfig
from dataclasses import dataclass

from causeline.core import UnavailableError

NO_MODEL_HERE = "Checked without the model, which this computer can't run. `causeline doctor` says why."
"""The notice where that is no fault: it is the same at every check, and there is nothing to repair."""

_LIBRARIES = ("numpy", "onnxruntime", "tokenizers")
_PROCESSORS = ("x86_64", "amd64", "aarch64", "arm64")


class NoBuildError(UnavailableError):
    """onnxruntime is not made for this computer, so Causeline was installed without it."""

    def __init__(self, reason: str) -> None:
        super().__init__(NO_MODEL_HERE)
        self.reason = reason


@dataclass(frozen=True)
class Computer:
    system: str
    """As in `sys.platform`."""
    processor: str
    python: tuple[int, int]
    release: str = ""
    """The kernel's version."""
    libc: tuple[str, str] = ("glibc", "2.28")
    is_64_bit: bool = True
    is_usual_python: bool = True
    """CPython, and not its free-threaded build."""


def this_computer() -> Computer:
    return Computer(
        sys.platform,
        platform.machine(),
        sys.version_info[:2],
        platform.release(),
        platform.libc_ver(),
        is_64_bit=sys.maxsize > 2**32,
        is_usual_python=sys.implementation.name == "cpython"
        and not sysconfig.get_config_var("Py_GIL_DISABLED"),
    )


def missing_build(computer: Computer) -> str | None:
    """Return what onnxruntime has no build for, with a way out if there is one, or None if it has a build.

    The marker in pyproject.toml says the same to pip, as far as a marker can.
    """
    system, processor = computer.system, computer.processor
    other_python = "To get the model, install Causeline with the usual 64-bit Python 3.13."
    if system not in ("linux", "win32", "darwin") or processor.lower() not in _PROCESSORS:
        return f"{system} on {processor}."
    if system == "linux" and (computer.libc[0] != "glibc" or _numbers(computer.libc[1]) < (2, 27)):
        return "a Linux without glibc 2.27 or newer, such as Alpine."
    # Darwin 22 is macOS 13.
    if system == "darwin" and _numbers(computer.release) < (22,):
        return "macOS 12 or older. To get the model, update macOS and install Causeline again."
    if not computer.is_64_bit:
        return f"a 32-bit Python. {other_python}"
    if not computer.is_usual_python:
        return f"PyPy, a free-threaded Python and the like. {other_python}"
    if computer.python >= (3, 15):
        return f"Python {computer.python[0]}.{computer.python[1]}. {other_python}"
    if system == "darwin" and computer.python == (3, 14):
        if processor != "arm64":
            return f"Python 3.14 on an Intel Mac. {other_python}"
        if _numbers(computer.release) < (23,):
            return f"Python 3.14 on macOS 13. {other_python}"
    return None


def explained(error: Exception, computer: Computer) -> UnavailableError:
    """Return the error to report when importing the libraries has raised `error`."""
    is_absent = isinstance(error, ModuleNotFoundError) and error.name in _LIBRARIES
    if is_absent and (gap := missing_build(computer)):
        return NoBuildError(
            "It needs the library onnxruntime, which isn't installed. "
            f"When this Causeline was made, that had no build for {gap}"
        )
    # NumPy writes a page, and ends it with the cause.
    said = (str(error).strip() or type(error).__name__).splitlines()[-1]
    remedy = "Reinstall Causeline"
    if computer.system == "win32" and "DLL load failed" in str(error):
        remedy = (
            "Windows probably lacks MSVCP140.dll, or has an old one. "
            "Install the latest Microsoft Visual C++ Redistributable"
        )
    elif computer.system == "darwin" and "newer than running OS" in str(error):
        remedy = "Update macOS"
    return UnavailableError(
        f"The model can't be used, as a library that it needs can't be loaded ({said}). "
        f"{remedy} to get it back; the other checks still work."
    )


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in version.split(".") if part.isdecimal())
