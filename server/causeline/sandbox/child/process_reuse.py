"""Lets a process that a job has left as it was take the next one, under the guards that it already has."""

from __future__ import annotations

import json
import os
import re
import sys
import time
from types import ModuleType

from .job import Job
from .streams import BINARY

LONGEST_LIFE = 10
"""The CPU seconds after which a process begins no other run. The kernel's limit counts all of them."""
# What a plain program may name there, and the next job doesn't set anew.
_LASTING_IN_SYS = ("exit", "float_info", "maxsize", "setrecursionlimit")
_MEMBER = re.compile(r"\.\s*(\w+)")
# Ways in which a program that is stopped half-way could run on.
_CATCHES_A_STOP = re.compile(r"\b(?:except\s*:|BaseException|finally|with|eval|exec)")
_CHANGEABLE = (ModuleType, dict, list, set)


class ProcessReuse:
    def __init__(self, path: str) -> None:
        self._descriptor = os.open(path, os.O_RDONLY | BINARY)
        self._last_request = b""
        self._path = list(sys.path)
        self._watched: list[str] = []
        self._members: set[str] = set()
        self._state: list[object] = []
        self._text = ""

    def note_state(self, job: Job) -> None:
        """Record the state of just the job's imports: even reading an object makes a fork copy memory."""
        tasks = [task for task, _, _ in job.batch["tasks"]] if job.batch else [job._asdict()]
        texts = {task[name] for task in tasks for name in ("prelude", "call", "code")}
        text = self._text = "\n".join(filter(None, (*texts, *(job.batch or {}).get("sources", [job.source]))))
        words = " ".join(line for line in text.splitlines() if "import" in line).replace(",", " ").split()
        self._members = {*words, *_MEMBER.findall(text)}
        self._watched = ["builtins", *sorted(set(words) - {"sys"})]
        self._state = _state(self._watched)

    def may_follow(self, ending: str) -> bool:
        """Whether the process is as it was before a job that ended so."""
        # These two are sent with none of the program's frames left to catch anything.
        is_over = ending in ("finished", "crashed")
        if not is_over and (ending != "out-of-time" or _CATCHES_A_STOP.search(self._text)):
            return False
        return _state(self._watched) == self._state and not self._reaches_deeper()

    def _reaches_deeper(self) -> bool:
        """Whether the job names a part of a module that it could change without `_state` showing it."""
        modules = [vars(module) for module in filter(None, map(sys.modules.get, self._watched[1:]))]
        has_private_names = any(name[0] == "_" != name[-1] or name == "register" for name in self._members)
        parts = (module[name] for module in modules for name in self._members & module.keys())
        is_dotted = any("." in name for name in self._watched if name in sys.modules)
        return bool(modules) and (
            has_private_names or is_dotted or any(isinstance(part, _CHANGEABLE) for part in parts)
        )

    def next_job(self, job: Job) -> Job:
        os.lseek(self._descriptor, 0, os.SEEK_SET)
        request = os.read(self._descriptor, os.fstat(self._descriptor).st_size)
        if request == self._last_request:  # woken by something other than the worker
            os._exit(1)
        self._last_request = request
        sys.path[:] = self._path
        return job._replace(**json.loads(request)["task"])


def is_worn_out() -> bool:
    return time.process_time() > LONGEST_LIFE


def _state(names: list[str]) -> list[object]:
    modules = [vars(module).copy() for module in filter(None, map(sys.modules.get, names))]
    # Built-in classes can't be changed, and come first.
    classes = (value for module in modules[1:] for value in module.values() if isinstance(value, type))
    return [
        len(sys.modules) - ("__main__" in sys.modules),
        list(map(vars(sys).get, _LASTING_IN_SYS)),
        *modules,
        *(vars(each).copy() for each in classes),
    ]
