"""The environment variables that a program gets: none of the user's secrets."""

import os
import sys
from pathlib import Path

from causeline.run.guarded.interpreter import Interpreter

_KEPT = (
    "HOME",
    "LANG",
    "LC_ALL",
    "LC_CTYPE",
    "LD_LIBRARY_PATH",
    "PROCESSOR_ARCHITECTURE",
    "PYTHONUTF8",
    "SYSTEMDRIVE",
    "SYSTEMROOT",
    "TZ",
    "USERPROFILE",
    "WINDIR",
)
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
    if interpreter.user_base:
        environment["PYTHONUSERBASE"] = interpreter.user_base
    if sys.platform == "win32":
        home = interpreter.executable.parent
        system = Path(os.environ.get("SYSTEMROOT", "C:\\Windows"), "System32")
        environment["PATH"] = os.pathsep.join(map(str, (home, home / "Library" / "bin", system)))  # for conda
    return environment
