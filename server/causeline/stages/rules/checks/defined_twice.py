"""A second `def` of the same name replaces a function before anything has used it."""

import ast
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from causeline.core import Certainty, Label, Line, Mistake
from causeline.source.cells import has_cells
from causeline.source.program import Program
from causeline.source.queries import block_of, is_unwritten, parameters_of
from causeline.source.scopes import walk_frame


def check(program: Program) -> Iterator[Mistake]:
    for scope in program.scopes.opened_by.values():
        for variable in scope.variables.values():
            if len(variable.bindings) < 2 or (scope is program.scopes.module and has_cells(program)):
                continue
            for first, second in pairwise(variable.bindings):
                if not isinstance(first, ast.FunctionDef) or not isinstance(second, ast.FunctionDef):
                    continue
                if (
                    not first.decorator_list
                    and not second.decorator_list
                    and _is_lost(program, first, second)
                ):
                    mistake = program.mistake(
                        "defined-twice",
                        Label.LOGIC_ERROR,
                        second,
                        function=variable.name,
                        first_line=Line(first.lineno),
                    )
                    is_sure = not _may_be_a_draft(program, first, second)
                    yield mistake if is_sure else replace(mistake, certainty=Certainty.POSSIBLE)
                    break


def _may_be_a_draft(program: Program, first: ast.FunctionDef, second: ast.FunctionDef) -> bool:
    """Whether the first may be an earlier attempt that is kept on purpose, beside a better version."""
    names = [[each.arg for each in parameters_of(function.args)] for function in (first, second)]
    is_used = first.name in program.scopes.words or first.name.startswith("__")
    is_explained = (ast.get_docstring(second) or "").count("\n") > 1
    return names[0] == names[1] and (is_explained or not is_used)


def _is_lost(program: Program, first: ast.FunctionDef, second: ast.FunctionDef) -> bool:
    """Whether the first does something that the second doesn't, and no code between them could call it."""
    block = block_of(program.scopes, first)
    if second not in block or is_unwritten(first):
        return False
    between = walk_frame(*block[block.index(first) + 1 : block.index(second)])
    if any(isinstance(node, ast.Name) and _may_lead_to(program, node, first) for node in between):
        return False
    return ast.dump(first) != ast.dump(second)


def _may_lead_to(program: Program, name: ast.Name, function: ast.FunctionDef) -> bool:
    variable, own = program.scopes.variable.get(name), program.scopes.variable[function]
    return variable is own or bool(variable and variable.definitions and own.is_read_from_inside)
