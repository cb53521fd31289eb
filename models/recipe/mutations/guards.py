"""Checks that are missing, too late, or about the wrong thing."""

import ast
from random import Random

from causeline.core.taxonomy import Label
from causeline.source.mutations.operators import sign_changes
from causeline.source.mutations.statements import statement_changes
from causeline.source.program import Program
from models.recipe.mutations.editing import blame, delete, insert_before, rename_attribute, replace_line, swap
from models.recipe.mutations.mutator import Changes, mutator, of_kind
from models.recipe.mutations.names import EVERYDAY_NAMES
from models.recipe.mutations.places import find, function_of, is_movable, method_calls, variables_in

_EXCEPTIONS = ("ValueError", "TypeError", "IndexError", "KeyError", "NameError")


def _in_place_of(program: Program, outer: ast.stmt, block: list[ast.stmt]) -> Changes:
    """Yield the patch that replaces a statement by one of its blocks."""
    inner, indent = program.indentation(block[0].lineno), program.indentation(outer.lineno)
    if inner != indent and not program.text(outer).startswith("elif"):
        text = program.source[program.start(block[0]) : program.end(block[-1])]
        yield program.patch(outer, text.replace(f"\n{inner}", f"\n{indent}"))


@mutator(Label.KEY_ERROR, Label.VALUE_ERROR, Label.EOF_ERROR, Label.INDEX_ERROR, Label.OTHER_ERROR)
def uncaught_exception(program: Program, random: Random) -> Changes:
    for attempt in find(program, ast.Try):
        yield from _in_place_of(program, attempt, attempt.body + attempt.orelse)
        for handler in attempt.handlers:
            if handler.type:
                yield program.patch(handler.type, random.choice(_EXCEPTIONS))


@mutator(Label.INDEX_ERROR, Label.KEY_ERROR, Label.VALUE_ERROR, Label.OTHER_ERROR)
def only_the_usual_case(program: Program, random: Random) -> Changes:
    for branch in find(program, ast.If):
        for block in (branch.body, branch.orelse):
            nodes = [node for statement in block for node in ast.walk(statement)]
            can_fail = any(isinstance(node, ast.Subscript | ast.Div | ast.Attribute) for node in nodes)
            if can_fail and not program.text(block[0]).startswith("elif"):
                yield from _in_place_of(program, branch, block)
    for choice in find(program, ast.IfExp):
        yield program.patch(choice, program.text(choice.body))


@mutator(Label.INDEX_ERROR, Label.KEY_ERROR)
def check_comes_second(program: Program, random: Random) -> Changes:
    for test in find(program, ast.BoolOp):
        first, second = test.values[:2]
        if find(program, ast.Subscript, second):
            yield swap(program, first, second)
            yield program.patch(test, program.text(second))
            yield from of_kind(sign_changes(program, test), "and-or")[:1]


@mutator(Label.KEY_ERROR, Label.INDEX_ERROR)
def lookup_before_check(program: Program, random: Random) -> Changes:
    name = random.choice([name for name in EVERYDAY_NAMES if name not in variables_in(program)] or ["found"])
    for branch in find(program, ast.If):
        if program.text(branch).startswith("elif"):
            continue
        tested = {node.id for node in ast.walk(branch.test) if isinstance(node, ast.Name)}
        for lookup in find(program, ast.Subscript, branch):
            is_guarded = lookup.lineno > branch.lineno and program.text(lookup.value) in tested
            if is_guarded and isinstance(lookup.ctx, ast.Load):
                early = insert_before(program, branch, f"{name} = {program.text(lookup)}")
                yield early, program.patch(lookup, name)


@mutator(Label.KEY_ERROR, Label.VALUE_ERROR)
def check_of_something_else(program: Program, random: Random) -> Changes:
    for test in find(program, ast.Compare):
        if isinstance(test.ops[0], ast.In | ast.NotIn) and isinstance(table := test.comparators[0], ast.Name):
            others = variables_in(program, function_of(program, test)) or [table.id]
            yield program.patch(test.left, random.choice(others))
            yield program.patch(table, random.choice([*others, f"{table.id}.values()"]))


@mutator(Label.KEY_ERROR, Label.INDEX_ERROR, Label.VALUE_ERROR, Label.RECURSION_ERROR)
def check_does_not_stop(program: Program, random: Random) -> Changes:
    """Let the usual case run on after the special case is noticed."""
    for branch in find(program, ast.If):
        last = branch.body[-1]
        if isinstance(last, ast.Continue | ast.Break | ast.Return) and not branch.orelse:
            if is_movable(program, last):
                yield blame(program, branch), delete(program, last)
            else:
                yield from of_kind(statement_changes(program, last), "remove")
        elif len(branch.orelse) == 1 and not isinstance(branch.orelse[0], ast.If):
            usual = branch.orelse[0]
            if (
                usual.lineno == usual.end_lineno
                and program.document.lines[usual.lineno - 2].strip() == "else:"
            ):
                moved = replace_line(
                    program, usual.lineno - 1, program.indentation(branch.lineno) + program.text(usual)
                )
                yield moved, delete(program, usual)


@mutator(Label.KEY_ERROR)
def removal_of_absent_key(program: Program, random: Random) -> Changes:
    for call, method in method_calls(program, "pop"):
        if len(call.args) == 2:
            table, key = program.text(method.value), program.text(call.args[0])
            yield program.patch(call, f"{table}.pop({key})")
            if isinstance(program.parent[call], ast.Expr):
                yield program.patch(call, f"del {table}[{key}]")
    for _, method in method_calls(program, "discard"):
        yield rename_attribute(program, method, "remove")
