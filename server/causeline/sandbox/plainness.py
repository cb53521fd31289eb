"""Which programs are plain: they load no compiled code, and can leave nothing behind for the next run.

That is about getting the same answer, not about safety: every job is under the same guards.
"""

import re
from functools import lru_cache

from causeline.sandbox.job import Job

_MODULE = (
    r"(?:ast|bisect|collections|copy|datetime|functools|heapq|itertools|json|math|operator|random|re|string"
    r"|time|typing)\b"
)
_OF_SYS = r"(?:argv|exit|float_info|maxsize|setrecursionlimit|stderr|stdin|stdout)\b"
_HARMLESS = re.compile(
    rf"^[ \t]*(?:import (?:(?:sys|{_MODULE}(?: as \w+)?),? *)+|from sys import (?:{_OF_SYS},? *)+)\r?$"
    rf"|^[ \t]*from {_MODULE} import\b|\bsys\.{_OF_SYS}",
    re.MULTILINE,
)
# Ways to reach the interpreter's own state, and code that runs when an object is let go.
_SUSPECT = re.compile(r"\b(?:import|sys|yield|async|globals|locals|vars|setattr|delattr|getattr)\b|__(\w+)__")
_PLAIN_DUNDERS = frozenset(
    {
        "add",
        "contains",
        "eq",
        "getitem",
        "gt",
        "hash",
        "init",
        "le",
        "len",
        "lt",
        "main",
        "name",
        "repr",
        "str",
    }
)


def is_plain(job: Job) -> bool:
    if job.suite or job.imported or job.recording or (job.layout and job.layout.package):
        return False
    return all(map(is_plain_text, (job.prelude, job.source, job.call or "", job.code or "")))


@lru_cache(maxsize=8)  # a rehearsal asks about one program for every guess
def is_plain_text(text: str) -> bool:
    return all(found[1] in _PLAIN_DUNDERS for found in _SUSPECT.finditer(_HARMLESS.sub("", text)))
