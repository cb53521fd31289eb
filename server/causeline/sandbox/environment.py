"""The environment variables that a job gets. The rest may hold keys and passwords."""

import getpass
import os
import sys
from contextlib import suppress
from pathlib import Path

from causeline.sandbox.interpreter import Interpreter

_KEPT = (
    "APPDATA",
    "HOME",
    "HOMEDRIVE",
    "HOMEPATH",
    "LANG",
    "LC_ALL",
    "LC_CTYPE",
    "LD_LIBRARY_PATH",
    "LOCALAPPDATA",
    "PROCESSOR_ARCHITECTURE",
    "PYTHONUTF8",
    "SYSTEMDRIVE",
    "SYSTEMROOT",
    "TZ",
    "USERPROFILE",
    "WINDIR",
)
_USER = ("LOGNAME", "USER", "USERNAME")
# Thread pools don't survive a fork, and they would multiply the CPU time that a program is charged.
_SET_TO_ONE = (
    "LOKY_MAX_CPU_COUNT",
    "MALLOC_ARENA_MAX",
    "MKL_NUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


def clean_environment(interpreter: Interpreter, worker_folder: Path) -> dict[str, str]:
    environment = {
        **{name: os.environ[name] for name in _KEPT if name in os.environ},
        **dict.fromkeys(_SET_TO_ONE, "1"),
        **dict.fromkeys(("TMPDIR", "TEMP", "TMP", "MPLCONFIGDIR"), str(worker_folder)),
        "JOBLIB_MULTIPROCESSING": "0",
        "MPLBACKEND": "Agg",
        "PATH": os.defpath,
        "PYTHONHASHSEED": "0",
    }
    with suppress(ImportError, KeyError, OSError):  # a container's user may have no name
        environment |= dict.fromkeys(_USER, getpass.getuser())
    if interpreter.user_base:
        environment["PYTHONUSERBASE"] = interpreter.user_base
    if sys.platform == "win32":
        home = interpreter.executable.parent
        system = Path(os.environ.get("SYSTEMROOT", "C:\\Windows"), "System32")
        environment["PATH"] = os.pathsep.join(map(str, (home, home / "Library" / "bin", system)))  # for conda
    return environment


def withheld_variables() -> list[str]:
    """Return the names of the variables that the student's own run would have, and a job lacks."""
    return [name for name in os.environ if name not in (*_KEPT, *_USER, "PATH", "TEMP", "TMP", "TMPDIR")]
