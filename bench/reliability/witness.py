"""Watches a plain run, and prints whether each claim about a value held.

Its text runs in the sandbox before the program, so it uses the standard library alone. It shares nothing with
Causeline's own log of values: it looks into the real frames, and at real `repr`s.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Sequence
from types import FrameType
from typing import Any

MARK = "\0claim"
_LONGEST = 2000


def watch(questions: Sequence[tuple[str, int, int, str, str]], not_the_program: Sequence[str]) -> None:
    """Each question is a moment, a first and a last line, an expression, and a pattern for `kind:repr`.

    The moments are `after` those lines, at a `return` or a `crash` on them, and at a `call` from them.
    """
    write, program = sys.stdout.write, vars(sys.modules["__main__"])
    pending = {
        number: (*each[:3], compile(each[3], "<claim>", "eval"), each[4])
        for number, each in enumerate(questions)
    }
    seen: set[int] = set()

    def ask(moment: str, line: int, frame: FrameType, result: Any = None) -> None:
        for number, (wanted, first, last, code, pattern) in list(pending.items()):
            if wanted != moment or not first <= line <= last:
                continue
            try:
                value = eval(code, {**frame.f_globals, **frame.f_locals, "_result": result})
                described = f"{type(value).__name__}:{value!r}"[:_LONGEST]
            except Exception:
                continue
            holds = bool(re.match(pattern, described, re.DOTALL))
            if holds or number not in seen:
                write(f"{MARK} {number} {int(holds)}\n")
            seen.add(number)
            if holds:
                del pending[number]

    def on_call(frame: FrameType, _event: str, _argument: Any) -> Any:
        if frame.f_globals is not program or frame.f_code.co_filename in not_the_program:
            return None
        if frame.f_back:
            ask("call", frame.f_back.f_lineno, frame)
        before = 0

        def on_step(frame: FrameType, event: str, argument: Any) -> Any:
            nonlocal before
            ask("after", before, frame)
            if event != "line":
                ask("crash" if event == "exception" else "return", frame.f_lineno, frame, argument)
            before = frame.f_lineno
            return on_step

        return on_step

    sys.settrace(on_call)
