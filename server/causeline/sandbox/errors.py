"""Why no program can be run."""

import errno
from pathlib import Path

from causeline.core.errors import UnavailableError


class InterpreterError(UnavailableError):
    """The student's Python can't be used. The message says why."""


class TempFolderError(InterpreterError):
    """No Python can be used, as its files have nowhere to go."""

    @classmethod
    def of(cls, folder: Path, cause: OSError) -> "TempFolderError":
        is_full = cause.errno in (errno.ENOSPC, errno.EDQUOT)
        trouble = "is full" if is_full else f"can't be written to ({str(cause.strerror).lower()})"
        remedy = "Free some space there" if is_full else "Mend that"
        return cls(
            f"The temporary folder {folder} {trouble}, and running a program needs it. "
            f"{remedy}, or name another folder in the environment variable TMPDIR."
        )
