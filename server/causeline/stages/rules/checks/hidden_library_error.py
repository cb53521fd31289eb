"""A library call that is sure to fail is inside a `try`, and the `None` that is left crashes later."""

import ast
from collections.abc import Iterator

from causeline.core import Line, Mistake
from causeline.source.inference.faults import Fault
from causeline.source.program import Program
from causeline.source.queries import line_of
from causeline.stages.rules.faults import facts_of
from causeline.stages.rules.nones import failures_on_none

OUTRANKS_TRACE = True
_VARIANTS = {"data-file-missing": "file", "missing-column": "column", "lost-column": "column"}


def check(program: Program) -> Iterator[Mistake]:
    for hidden in program.flow.swallowed:
        fault, attempt = hidden.error, program.parent[program.scopes.statement_of(hidden.node)]
        assert isinstance(fault, Fault) and isinstance(attempt, ast.Try | ast.TryStar)
        frame = program.scopes.frame_of(attempt)
        makers = {node for handler in attempt.handlers for node in ast.walk(handler)} | {frame}
        uses = (
            (visit, code)
            for visit, nones in failures_on_none(program)
            for code, value in nones
            if value.source in makers
        )
        for visit, code in uses:
            yield program.crash(
                "hidden-library-error",
                visit,
                hidden.node,
                _VARIANTS.get(fault.rule, ""),
                value=code,
                hidden=fault.exception,
                name=facts_of(program, fault).get("name", ""),
                except_line=Line(line_of(attempt.handlers[0])),
            )
