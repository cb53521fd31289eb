"""Mistakes with loops and conditions."""

import ast
from random import Random

from causeline.core.taxonomy import Label
from causeline.source.mutations.operators import sign_changes
from causeline.source.mutations.statements import statement_changes
from causeline.source.mutations.values import off_by_one, value_changes
from causeline.source.patches import Patch
from causeline.source.program import Program
from models.recipe.mutations.editing import blame, delete, insert_before, replace_sign, swap
from models.recipe.mutations.mutator import Changes, mutator, of_kind
from models.recipe.mutations.names import initialisations
from models.recipe.mutations.places import calls_of, find, following, is_movable


def _loops(program: Program) -> list[ast.For | ast.While]:
    loops: list[ast.For | ast.While] = [*find(program, ast.For), *find(program, ast.While)]
    return [loop for loop in loops if loop.body[0].lineno > loop.lineno]


@mutator(Label.INDEX_ERROR, Label.LOGIC_ERROR)
def range_off_by_one(program: Program, random: Random) -> Changes:
    for call in calls_of(program, "range"):
        for bound in call.args[:2][-1:]:
            if isinstance(bound, ast.BinOp) and program.text(bound.right) == "1":
                yield program.patch(bound, program.text(bound.left))
            else:
                yield off_by_one(program, "bound", bound, "+").patches
        if len(call.args) == 1:
            yield from of_kind(value_changes(program, call), "range-start")
        elif len(call.args) == 3 and isinstance(call.args[0], ast.BinOp):
            yield program.patch(call.args[0], program.text(call.args[0].left))


@mutator(Label.INDEX_ERROR)
def while_goes_too_far(program: Program, random: Random) -> Changes:
    for loop in find(program, ast.While):
        tests = loop.test.values if isinstance(loop.test, ast.BoolOp) else [loop.test]
        for test in tests:
            if isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.Lt):
                yield from of_kind(sign_changes(program, test), "boundary")
        if len(tests) == 2:
            first, second = tests
            yield program.patch(loop.test, program.text(second))
            yield swap(program, first, second)


@mutator(Label.INDEX_ERROR, Label.VALUE_ERROR, Label.OTHER_ERROR, Label.UNBOUND_LOCAL_ERROR)
def missing_special_case(program: Program, random: Random) -> Changes:
    for branch in find(program, ast.If):
        if not branch.orelse:
            if isinstance(branch.body[-1], ast.Return | ast.Continue) and is_movable(program, branch):
                yield delete(program, branch)
        elif branch.orelse[0].lineno == branch.end_lineno and not program.text(branch).startswith("elif"):
            yield program.patch(branch, program.text(branch.orelse[0]))


@mutator(Label.UNBOUND_LOCAL_ERROR, Label.NAME_ERROR, Label.LOGIC_ERROR)
def missing_else(program: Program, random: Random) -> Changes:
    for branch in find(program, ast.If):
        if branch.orelse and not program.text(branch.orelse[0]).startswith("elif"):
            yield blame(program, branch), Patch(program.end(branch.body[-1]), program.end(branch))


@mutator(Label.LOGIC_ERROR)
def moved_into_loop(program: Program, random: Random) -> Changes:
    for loop in _loops(program):
        for after in following(program, loop)[:1]:
            if isinstance(after, ast.Return | ast.Expr) and not loop.orelse:
                yield from of_kind(statement_changes(program, after), "move-in")


@mutator(Label.LOGIC_ERROR, Label.UNBOUND_LOCAL_ERROR)
def initialised_in_loop(program: Program, random: Random) -> Changes:
    for node, name in initialisations(program):
        for loop in _loops(program):
            is_later = loop in following(program, node)
            if is_later and any(use.id == name for use in find(program, ast.Name, loop)):
                yield insert_before(program, loop.body[0], program.text(node)), delete(program, node)


@mutator(Label.LOGIC_ERROR)
def moved_out_of_loop(program: Program, random: Random) -> Changes:
    for loop in _loops(program):
        last = loop.body[-1]
        if is_movable(program, last) and last.lineno == last.end_lineno and not loop.orelse:
            yield from of_kind(statement_changes(program, last), "move-out")


@mutator(Label.LOGIC_ERROR)
def missing_increment(program: Program, random: Random) -> Changes:
    for loop in find(program, ast.While):
        watched = {node.id for node in ast.walk(loop.test) if isinstance(node, ast.Name)}
        for node in loop.body:
            match node:
                case ast.AugAssign(ast.Name(name)) | ast.Assign([ast.Name(name)]):
                    if name in watched and is_movable(program, node):
                        yield blame(program, loop), delete(program, node)


@mutator(Label.LOGIC_ERROR)
def overwritten_total(program: Program, random: Random) -> Changes:
    for node in find(program, ast.AugAssign):
        if isinstance(node.op, ast.Add) and isinstance(node.value, ast.Name | ast.Subscript | ast.Call):
            yield from of_kind(sign_changes(program, node), "accumulation")
            yield from replace_sign(program, node.target, node.value, "+=", "=+")


@mutator(Label.LOGIC_ERROR, Label.NAME_ERROR, Label.UNBOUND_LOCAL_ERROR)
def comparison_for_assignment(program: Program, random: Random) -> Changes:
    for node in find(program, ast.Assign):
        if isinstance(program.parent[node], ast.If) and len(node.targets) == 1:
            yield from replace_sign(program, node.targets[0], node.value, "=", "==")
