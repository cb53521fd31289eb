"""Runs many programs on many inputs inside one guarded job, as a job for each would take far longer.

This file is that job's program, so it runs under Python 3.9 or newer with the standard library alone. It
reads its request from stdin and prints a line of JSON for each program and input, as soon as it is known.
"""

from __future__ import annotations

import ast
import io
import json
import random
import signal
import sys
import warnings
from contextlib import suppress
from types import CodeType, FrameType
from typing import Any

_FILE = "<solution>"
_LONGEST = 4000


class _TooSlow(BaseException):
    pass


class _Tracer:
    def __init__(self, steps: int) -> None:
        self.steps_left = steps
        self.line = 0
        self.jumps: set[tuple[int, int]] = set()

    def on_call(self, frame: FrameType, event: str, argument: object) -> Any:
        return self.on_step if frame.f_code.co_filename == _FILE else None

    def on_step(self, frame: FrameType, event: str, argument: object) -> Any:
        if event == "line":
            self.jumps.add((self.line, frame.f_lineno))
            self.line = frame.f_lineno
            self.steps_left -= 1
            if self.steps_left < 0:
                raise _TooSlow
        return self.on_step


class _Kept(io.BytesIO):
    def close(self) -> None:
        """It is read after the program has closed it."""


def _give_up(*_: object) -> None:
    raise _TooSlow


def _set_alarm(seconds: float) -> None:
    """For one slow step. Without an alarm, the job's own limit ends it, and the next job carries on."""
    if sys.platform != "win32":
        signal.signal(signal.SIGVTALRM, _give_up)
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds, seconds and 0.05)


def _namespace(prompts: bool) -> dict[str, Any]:
    def opened(file: Any, mode: str = "r", *more: Any, **named: Any) -> Any:
        if file == 0:
            return sys.stdin.buffer if "b" in mode else sys.stdin
        return open(file, mode, *more, **named)  # noqa: PTH123

    names = {"__name__": "__main__", "__file__": globals().get("__file__"), "open": opened}
    return names if prompts else {**names, "input": lambda prompt="": input()}


def _run(program: CodeType, case: dict[str, Any], request: dict[str, Any]) -> dict[str, Any]:
    output, tracer, depth = _Kept(), _Tracer(case["steps"]), sys.getrecursionlimit()
    sys.stdin = keyboard = io.TextIOWrapper(_Kept(case["stdin"].encode(errors="replace")), encoding="utf-8")
    sys.stdout = screen = io.TextIOWrapper(output, encoding="utf-8", newline="\n", write_through=True)
    names, ending, value = _namespace(request["prompts"]), "finished", None
    try:
        try:
            _set_alarm(case["seconds"])
            exec(request["prelude"], names)
            sys.settrace(tracer.on_call)
            with suppress(SystemExit):
                exec(program, names)
            with suppress(SystemExit):
                value = eval((case["call"] or "None").strip(), names)
                exec(case["code"] or "", names)
        finally:
            sys.settrace(None)
            _set_alarm(0)
            sys.setrecursionlimit(depth)
        screen.flush()
        returned = repr(value)
    except _TooSlow:
        ending, returned = "slow", ""
    except BaseException:
        ending, returned = "crashed", ""
    if tracer.steps_left < 0 or max(output.tell(), len(returned)) > _LONGEST:
        ending = "slow"
    return {
        "ending": ending,
        "stdout": output.getvalue()[:_LONGEST].decode(errors="replace"),
        "returned": returned[:_LONGEST],
        "steps": case["steps"] - tracer.steps_left,
        "jumps": sorted(tracer.jumps),
        "unread": len(keyboard.read().split()) if ending == "finished" else 0,
    }


def _is_same(result: dict[str, Any], case: dict[str, Any]) -> bool:
    def lines(text: str) -> list[str]:
        return [line.rstrip() for line in text.rstrip().split("\n")]

    if result["ending"] != "finished":
        return False
    if case["stdout"] is not None and lines(result["stdout"]) != lines(case["stdout"]):
        return False
    if case["returns"] is None or result["returned"] == case["returns"]:
        return True
    try:
        return bool(ast.literal_eval(result["returned"]) == ast.literal_eval(case["returns"].strip()))
    except (SyntaxError, ValueError, TypeError):
        return False


def _failures(program: CodeType, request: dict[str, Any]) -> list[int]:
    """A program that fails one of the first `settling` cases, or is slow twice, is tried no further."""
    failed, slow = [], 0
    for number, case in enumerate(request["cases"]):
        result = _run(program, case, request)
        if not _is_same(result, case):
            failed.append(number)
            slow += result["ending"] == "slow"
            if number < request["settling"] or slow > 1:
                break
    return failed


def main() -> None:
    request, report = json.loads(sys.stdin.read()), sys.stdout
    warnings.simplefilter("ignore")
    random.seed(0)
    request["prelude"] = compile(request["prelude"], "<prelude>", "exec", dont_inherit=True)
    for source in request["programs"]:
        program = compile(source, _FILE, "exec", dont_inherit=True)
        if request["settling"] is not None:
            print(json.dumps(_failures(program, request)), file=report, flush=True)
            continue
        for case in request["cases"]:
            print(json.dumps(_run(program, case, request)), file=report, flush=True)
    sys.stdout = report


if __name__ == "__main__":
    main()
