"""The Linux system calls that Python has no function for."""

from __future__ import annotations

import ctypes
import os
import signal
import sys

assert sys.platform == "linux"

_PR_SET_PDEATHSIG = 1
_PR_SET_NO_NEW_PRIVS = 38

_libc = ctypes.CDLL(None)
_syscall, _prctl = _libc.syscall, _libc.prctl
_syscall.restype = ctypes.c_long

# Call numbers differ between processors, and a 32-bit Python has others again.
MACHINE = os.uname().machine if sys.maxsize > 2**32 else "32-bit"


def syscall(*arguments: int | bytes | None) -> int:
    return int(_syscall(*_as_words(arguments)))


def prctl(option: int, first: int, second: int | bytes = 0) -> int:
    return int(_prctl(option, *_as_words((first, second, 0, 0))))


def address_of(data: bytes) -> int:
    return int.from_bytes(bytes(ctypes.c_char_p(data)), sys.byteorder)


def die_with_parent() -> None:
    prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def forgo_new_privileges() -> None:
    """Set no_new_privs, without which an ordinary user may not use Landlock and seccomp."""
    prctl(_PR_SET_NO_NEW_PRIVS, 1)


def _as_words(arguments: tuple[int | bytes | None, ...]) -> list[object]:
    return [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
