"""How a command ended."""

from enum import IntEnum


class ExitCode(IntEnum):
    CLEAN = 0
    ERRORS = 1
    COULD_NOT_CHECK = 2
    # What a shell reports for a program that SIGINT or SIGPIPE ended.
    INTERRUPTED = 130
    BROKEN_PIPE = 141
