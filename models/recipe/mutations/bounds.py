"""Indexes that run past the end, often for only some inputs."""

import ast
from random import Random

from causeline.core.taxonomy import Label
from causeline.source.mutations.operators import sign_changes
from causeline.source.mutations.values import value_changes
from causeline.source.program import Program
from models.recipe.mutations.editing import delete, insert_before
from models.recipe.mutations.mutator import Changes, mutator, of_kind
from models.recipe.mutations.names import initialisations
from models.recipe.mutations.places import calls_of, find, following, is_movable


@mutator(Label.INDEX_ERROR)
def forgotten_minus_one(program: Program, random: Random) -> Changes:
    for node in find(program, ast.BinOp) if find(program, ast.Subscript) else ():
        if isinstance(node.op, ast.Sub) and program.text(node.right) == "1":
            yield from of_kind(sign_changes(program, node), "drop-one")
            if isinstance(program.parent[node], ast.Subscript):
                yield from of_kind(sign_changes(program, node), "plus-minus")


@mutator(Label.INDEX_ERROR)
def step_before_use(program: Program, random: Random) -> Changes:
    for loop in find(program, ast.While):
        step = loop.body[-1]
        is_step = isinstance(step, ast.AugAssign | ast.Assign) and is_movable(program, step)
        if is_step and find(program, ast.Subscript, loop):
            yield insert_before(program, loop.body[0], program.text(step)), delete(program, step)


@mutator(Label.INDEX_ERROR)
def list_too_short(program: Program, random: Random) -> Changes:
    for node in find(program, ast.BinOp):
        match node:
            case ast.BinOp(ast.List(), ast.Mult(), ast.BinOp(size, ast.Add()) as longer):
                yield program.patch(node, f"{program.text(node.left)} * {program.text(size)}")
                yield from of_kind(sign_changes(program, longer), "plus-minus")
            case ast.BinOp(ast.List(), ast.Mult(), ast.Constant(int(size))):
                yield program.patch(node.right, str(size - 1))
    for items in find(program, ast.List):
        if len(items.elts) > 3 and items.lineno == items.end_lineno:
            yield program.patch(items, f"[{', '.join(map(program.text, items.elts[1:]))}]")


@mutator(Label.INDEX_ERROR, Label.KEY_ERROR)
def rows_for_columns(program: Program, random: Random) -> Changes:
    for node in find(program, ast.Subscript):
        if isinstance(node.value, ast.Subscript) and not isinstance(node.slice, ast.Slice):
            yield from of_kind(value_changes(program, node), "order")


@mutator(Label.INDEX_ERROR)
def length_of_another(program: Program, random: Random) -> Changes:
    measured = [call.args[0] for call in calls_of(program, "len") if call.args]
    indexed = [node.value for node in find(program, ast.Subscript)]
    names = sorted({node.id for node in measured + indexed if isinstance(node, ast.Name)})
    for node in measured if indexed and names else ():
        yield program.patch(node, random.choice(names))
    for call in calls_of(program, "min"):
        yield program.patch(call.func, "max")


@mutator(Label.INDEX_ERROR)
def first_item_of_nothing(program: Program, random: Random) -> Changes:
    for node, _ in initialisations(program):
        for loop in find(program, ast.For):
            if loop in following(program, node) and isinstance(loop.iter, ast.Name):
                first = f"{loop.iter.id}[0]"
                yield program.patch(node.value, f"[{first}]" if isinstance(node.value, ast.List) else first)


@mutator(Label.INDEX_ERROR)
def loosened_bound(program: Program, random: Random) -> Changes:
    for test in find(program, ast.Compare) if find(program, ast.Subscript) else ():
        if not any(isinstance(side, ast.Subscript) for side in (test.left, *test.comparators)):
            yield from of_kind(sign_changes(program, test), "boundary")
