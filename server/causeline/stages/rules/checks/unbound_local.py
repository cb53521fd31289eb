"""A function reads a variable of its own before giving it a value, often meaning the one outside."""

import ast
from collections.abc import Iterator

from causeline.core import Line, Mistake
from causeline.source.program import Program
from causeline.source.queries import is_callee, line_of
from causeline.stages.rules.name_slips import explain_unset


def check(program: Program) -> Iterator[Mistake]:
    for visit in program.failures(UnboundLocalError):
        variable = program.scopes.variable[visit.node]
        assignment = program.scopes.statement_of(variable.bindings[0])
        outer = variable.scope.parent and variable.scope.parent.find(variable.name)
        home = outer.scope.node if outer else None
        is_own_update = assignment is program.scopes.statement_of(visit.node)
        cause = None if is_own_update else assignment
        is_a_function = (
            not isinstance(outer.bindings[0], ast.Name)
            if outer
            else variable.name in program.python.builtin_names
        )
        if is_callee(program.scopes, visit.node) and is_a_function:
            variant = "hides-function"
        elif isinstance(home, ast.ClassDef):
            variant, cause = "class-variable", None
        elif outer and not isinstance(outer.bindings[0], ast.FunctionDef):
            variant = "hides-outer"
        elif slip := explain_unset(program, visit):
            yield slip
            continue
        else:
            variant, cause = "no-start" if is_own_update else "", None
        yield program.crash(
            "unbound-local",
            visit,
            cause,
            variant,
            name=variable.name,
            owner=getattr(home, "name", ""),
            assigned_line=Line(line_of(assignment)),
            outer_line=Line(line_of(outer.bindings[0]) if outer else 0),
        )
