"""A program only defines functions, because nothing outside them calls `main`."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Mistake
from causeline.source.cells import has_cells
from causeline.source.dead_stores import can_see_every_read
from causeline.source.program import Program
from causeline.source.queries import calls_of, is_main_guard, is_name, is_unwritten, parameters_of


def check(program: Program) -> Iterator[Mistake]:
    yield from _misspelt_guards(program)
    variable = program.scopes.module.variables.get("main")
    match variable and variable.bindings:
        case [ast.FunctionDef(decorator_list=[]) as main] if variable and not parameters_of(main.args):
            if has_cells(program) or not can_see_every_read(program) or is_unwritten(main):
                return
            if any(program.scopes.frame_of(read) is program.tree for read in variable.reads):
                return
            if _starts_something(program):
                return
            if calls := calls_of(program.scopes, main):
                holder = program.scopes.frame_of(calls[-1])
                name = getattr(holder, "name", "lambda")
                yield program.mistake(
                    "main-never-called", Label.LOGIC_ERROR, calls[-1], None, "indented", holder=name
                )
            elif not variable.reads and _talks(program):
                yield program.mistake("main-never-called", Label.LOGIC_ERROR, main)


def _starts_something(program: Program) -> bool:
    """Whether the top level uses any function or class of the student's, or has a guard for doing so."""
    variables = program.scopes.module.variables.values()
    reads = (read for variable in variables if variable.definitions for read in variable.reads)
    return any(map(is_main_guard, program.tree.body)) or any(
        program.scopes.frame_of(read) is program.tree and not isinstance(program.parent[read], ast.ClassDef)
        for read in reads
    )


def _talks(program: Program) -> bool:
    return "print" in program.name_counts or "input" in program.name_counts


def _misspelt_guards(program: Program) -> Iterator[Mistake]:
    for statement in program.tree.body:
        match statement:
            case ast.If(ast.Compare(left, [ast.Eq()], [ast.Constant(str(text))]) as test):
                is_quoted = isinstance(left, ast.Constant) and left.value == "__name__"
                # Any other text is the name of a module, and may be meant.
                is_misspelt = text != "__main__" and sorted(text.strip("_ ").lower()) == sorted("main")
                if is_quoted or (is_name(left, "__name__") and is_misspelt):
                    yield program.mistake("main-never-called", Label.LOGIC_ERROR, test, None, "guard")
