"""Mistakes with loops and conditions."""

import ast
from random import Random

from causeline.core.taxonomy import Label
from models.recipe.mutations.names import initialisations
from models.recipe.mutations.program import Change, Changes, Program, mutator


def _loops(program: Program) -> list[ast.For | ast.While]:
    loops: list[ast.For | ast.While] = [*program.all(ast.For), *program.all(ast.While)]
    return [loop for loop in loops if loop.body[0].lineno > loop.lineno]


@mutator(Label.INDEX_ERROR, Label.LOGIC_ERROR)
def range_off_by_one(program: Program, random: Random) -> Changes:
    for call in program.calls("range"):
        for bound in call.args[:2][-1:]:
            if isinstance(bound, ast.BinOp) and program.text(bound.right) == "1":
                yield program.replace(bound, program.text(bound.left))
            else:
                yield program.replace(bound, program.text(bound) + random.choice(["+1", " + 1"]))
        if len(call.args) == 1:
            yield program.replace(call, f"range(1, {program.text(call.args[0])} + 1)")
        elif len(call.args) == 3 and isinstance(call.args[0], ast.BinOp):
            yield program.replace(call.args[0], program.text(call.args[0].left))


@mutator(Label.INDEX_ERROR)
def while_goes_too_far(program: Program, random: Random) -> Changes:
    for loop in program.all(ast.While):
        tests = loop.test.values if isinstance(loop.test, ast.BoolOp) else [loop.test]
        for test in tests:
            if isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.Lt):
                yield program.replace_between(test.left, test.comparators[0], "<", "<=")
        if len(tests) == 2:
            first, second = tests
            yield program.replace(loop.test, program.text(second))
            yield program.swap(first, second)


@mutator(Label.INDEX_ERROR, Label.VALUE_ERROR, Label.OTHER_ERROR, Label.UNBOUND_LOCAL_ERROR)
def missing_special_case(program: Program, random: Random) -> Changes:
    for branch in program.all(ast.If):
        if not branch.orelse:
            if isinstance(branch.body[-1], ast.Return | ast.Continue) and program.is_movable(branch):
                yield program.delete(branch)
        elif branch.orelse[0].lineno == branch.end_lineno and not program.text(branch).startswith("elif"):
            yield program.replace(branch, program.text(branch.orelse[0]))


@mutator(Label.UNBOUND_LOCAL_ERROR, Label.NAME_ERROR, Label.LOGIC_ERROR)
def missing_else(program: Program, random: Random) -> Changes:
    for branch in program.all(ast.If):
        if branch.orelse and not program.text(branch.orelse[0]).startswith("elif"):
            yield Change(((program.end(branch.body[-1]), program.end(branch), ""),), program.start(branch))


@mutator(Label.LOGIC_ERROR)
def moved_into_loop(program: Program, random: Random) -> Changes:
    for loop in _loops(program):
        for after in program.following(loop)[:1]:
            if isinstance(after, ast.Return | ast.Expr) and not loop.orelse:
                yield program.reindent(after, loop.body[0])


@mutator(Label.LOGIC_ERROR, Label.UNBOUND_LOCAL_ERROR)
def initialised_in_loop(program: Program, random: Random) -> Changes:
    for node, name in initialisations(program):
        for loop in _loops(program):
            is_later = loop in program.siblings(node) and loop.lineno > node.lineno
            if is_later and any(use.id == name for use in program.all(ast.Name, loop)):
                yield program.insert_before(loop.body[0], program.text(node)) + program.delete(node)


@mutator(Label.LOGIC_ERROR)
def moved_out_of_loop(program: Program, random: Random) -> Changes:
    for loop in _loops(program):
        last = loop.body[-1]
        if program.is_movable(last) and last.lineno == last.end_lineno and not loop.orelse:
            yield program.reindent(last, loop)


@mutator(Label.LOGIC_ERROR)
def missing_increment(program: Program, random: Random) -> Changes:
    for loop in program.all(ast.While):
        watched = {node.id for node in ast.walk(loop.test) if isinstance(node, ast.Name)}
        for node in loop.body:
            match node:
                case ast.AugAssign(ast.Name(name)) | ast.Assign([ast.Name(name)]):
                    if name in watched and program.is_movable(node):
                        yield program.delete(node, blame=loop)


@mutator(Label.LOGIC_ERROR)
def overwritten_total(program: Program, random: Random) -> Changes:
    for node in program.all(ast.AugAssign):
        if isinstance(node.op, ast.Add) and isinstance(node.value, ast.Name | ast.Subscript | ast.Call):
            yield program.replace_between(node.target, node.value, "+=", random.choice(["=", "=+"]))


@mutator(Label.LOGIC_ERROR, Label.NAME_ERROR, Label.UNBOUND_LOCAL_ERROR)
def comparison_for_assignment(program: Program, random: Random) -> Changes:
    for node in program.all(ast.Assign):
        if isinstance(program.parent[node], ast.If) and len(node.targets) == 1:
            yield program.replace_between(node.targets[0], node.value, "=", "==")
