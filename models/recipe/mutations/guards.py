"""Checks that are missing, too late, or about the wrong thing."""

import ast
from random import Random

from causeline.core.taxonomy import Label
from models.recipe.mutations.names import EVERYDAY_NAMES
from models.recipe.mutations.program import Changes, Program, mutator

_EXCEPTIONS = ("ValueError", "TypeError", "IndexError", "KeyError", "NameError")


def _in_place_of(program: Program, outer: ast.stmt, block: list[ast.stmt]) -> Changes:
    """The block without the statement around it."""
    inner, indent = program.indent(block[0]), program.indent(outer)
    if inner != indent and not program.text(outer).startswith("elif"):
        text = program.code[program.start(block[0]) : program.end(block[-1])]
        yield program.replace(outer, text.replace(f"\n{inner}", f"\n{indent}"))


@mutator(Label.KEY_ERROR, Label.VALUE_ERROR, Label.EOF_ERROR, Label.INDEX_ERROR, Label.OTHER_ERROR)
def uncaught_exception(program: Program, random: Random) -> Changes:
    for attempt in program.all(ast.Try):
        yield from _in_place_of(program, attempt, attempt.body + attempt.orelse)
        for handler in attempt.handlers:
            if handler.type:
                yield program.replace(handler.type, random.choice(_EXCEPTIONS))


@mutator(Label.INDEX_ERROR, Label.KEY_ERROR, Label.VALUE_ERROR, Label.OTHER_ERROR)
def only_the_usual_case(program: Program, random: Random) -> Changes:
    for branch in program.all(ast.If):
        for block in (branch.body, branch.orelse):
            nodes = [node for statement in block for node in ast.walk(statement)]
            can_fail = any(isinstance(node, ast.Subscript | ast.Div | ast.Attribute) for node in nodes)
            if can_fail and not program.text(block[0]).startswith("elif"):
                yield from _in_place_of(program, branch, block)
    for choice in program.all(ast.IfExp):
        yield program.replace(choice, program.text(choice.body))


@mutator(Label.INDEX_ERROR, Label.KEY_ERROR)
def check_comes_second(program: Program, random: Random) -> Changes:
    for test in program.all(ast.BoolOp):
        first, second = test.values[:2]
        if program.all(ast.Subscript, second):
            old, new = ("and", "or") if isinstance(test.op, ast.And) else ("or", "and")
            yield program.swap(first, second)
            yield program.replace(test, program.text(second))
            yield program.replace_between(first, second, old, new)


@mutator(Label.KEY_ERROR, Label.INDEX_ERROR)
def lookup_before_check(program: Program, random: Random) -> Changes:
    name = random.choice([name for name in EVERYDAY_NAMES if name not in program.variables()] or ["found"])
    for branch in program.all(ast.If):
        if program.text(branch).startswith("elif"):
            continue
        tested = {node.id for node in ast.walk(branch.test) if isinstance(node, ast.Name)}
        for lookup in program.all(ast.Subscript, branch):
            is_guarded = lookup.lineno > branch.lineno and program.text(lookup.value) in tested
            if is_guarded and isinstance(lookup.ctx, ast.Load):
                early = program.insert_before(branch, f"{name} = {program.text(lookup)}")
                yield early + program.replace(lookup, name)


@mutator(Label.KEY_ERROR, Label.VALUE_ERROR)
def check_of_something_else(program: Program, random: Random) -> Changes:
    for test in program.all(ast.Compare):
        if isinstance(test.ops[0], ast.In | ast.NotIn) and isinstance(table := test.comparators[0], ast.Name):
            others = program.variables(program.function_of(test)) or [table.id]
            yield program.replace(test.left, random.choice(others))
            yield program.replace(table, random.choice([*others, f"{table.id}.values()"]))


@mutator(Label.KEY_ERROR, Label.INDEX_ERROR, Label.VALUE_ERROR, Label.RECURSION_ERROR)
def check_does_not_stop(program: Program, random: Random) -> Changes:
    """The special case is noticed, and then the usual one runs all the same."""
    for branch in program.all(ast.If):
        last = branch.body[-1]
        if isinstance(last, ast.Continue | ast.Break | ast.Return) and not branch.orelse:
            yield program.delete(last, branch) if program.is_movable(last) else program.replace(last, "pass")
        elif len(branch.orelse) == 1 and not isinstance(branch.orelse[0], ast.If):
            usual = branch.orelse[0]
            if usual.lineno == usual.end_lineno and program.lines[usual.lineno - 2].strip() == "else:":
                moved = program.replace_line(usual.lineno - 1, program.indent(branch) + program.text(usual))
                yield moved + program.delete(usual)


@mutator(Label.KEY_ERROR)
def removal_of_absent_key(program: Program, random: Random) -> Changes:
    for call, method in program.method_calls("pop"):
        if len(call.args) == 2:
            table, key = program.text(method.value), program.text(call.args[0])
            yield program.replace(call, f"{table}.pop({key})")
            if isinstance(program.parent[call], ast.Expr):
                yield program.replace(call, f"del {table}[{key}]")
    for _, method in program.method_calls("discard"):
        yield program.rename_attribute(method, "remove")
