"""A name that is used above the line that defines it, or that is updated without ever being given a start."""

import ast
from collections.abc import Iterator

from causeline.core import Line, Mistake
from causeline.source.program import Program
from causeline.source.queries import is_deleted, line_of
from causeline.source.scopes import Function
from causeline.stages.rules.name_slips import explain_unset


def check(program: Program) -> Iterator[Mistake]:
    reported = set()
    for visit in program.failures(NameError):
        variable = program.scopes.variable.get(visit.node)
        if isinstance(visit.error, UnboundLocalError) or not variable or variable.is_set_from_inside:
            continue
        if variable in reported:
            continue
        reported.add(variable)
        if slip := explain_unset(program, visit):
            yield slip
            continue
        first = variable.bindings[0]
        defining = program.scopes.statement_of(first)
        line = line_of(defining)
        was_deleted = any(map(is_deleted, variable.bindings))
        if defining is program.scopes.statement_of(visit.node):
            variant = "no-start"
        elif isinstance(first, ast.ClassDef) and first in program.scopes.ancestors(visit.node):
            variant = "own-class"
        elif isinstance(first, Function | ast.ClassDef | ast.alias):
            variant = "definition"
        elif was_deleted:
            variant = "deleted"
        elif line < line_of(visit.node) and not visit.context.calls:
            variant = "skipped"
        else:
            variant = ""
        cause = visit.context.calls[0] if visit.context.calls else None
        yield program.crash(
            "used-too-early", visit, cause, variant, name=variable.name, defined_line=Line(line)
        )
