"""Indexes that run past the end, often for only some inputs."""

import ast
from random import Random

from causeline.core.taxonomy import Label
from models.recipe.mutations.names import initialisations
from models.recipe.mutations.program import Changes, Program, mutator

_OFF_BY_ONE = {"<": "<=", ">": ">=", ">=": ">", "<=": "<"}


@mutator(Label.INDEX_ERROR)
def forgotten_minus_one(program: Program, random: Random) -> Changes:
    for node in program.all(ast.BinOp) if program.all(ast.Subscript) else ():
        if isinstance(node.op, ast.Sub) and program.text(node.right) == "1":
            yield program.replace(node, program.text(node.left))
            if isinstance(program.parent[node], ast.Subscript):
                yield program.replace_between(node.left, node.right, "-", "+")


@mutator(Label.INDEX_ERROR)
def step_before_use(program: Program, random: Random) -> Changes:
    for loop in program.all(ast.While):
        step = loop.body[-1]
        is_step = isinstance(step, ast.AugAssign | ast.Assign) and program.is_movable(step)
        if is_step and program.all(ast.Subscript, loop):
            yield program.insert_before(loop.body[0], program.text(step)) + program.delete(step)


@mutator(Label.INDEX_ERROR)
def list_too_short(program: Program, random: Random) -> Changes:
    for node in program.all(ast.BinOp):
        match node:
            case ast.BinOp(ast.List(), ast.Mult(), ast.BinOp(size, ast.Add()) as longer):
                yield program.replace(node, f"{program.text(node.left)} * {program.text(size)}")
                yield program.replace_between(size, longer.right, "+", "-")
            case ast.BinOp(ast.List(), ast.Mult(), ast.Constant(int(size))):
                yield program.replace(node.right, str(size - 1))
    for items in program.all(ast.List):
        if len(items.elts) > 3 and items.lineno == items.end_lineno:
            yield program.replace(items, f"[{', '.join(map(program.text, items.elts[1:]))}]")


@mutator(Label.INDEX_ERROR, Label.KEY_ERROR)
def rows_for_columns(program: Program, random: Random) -> Changes:
    for node in program.all(ast.Subscript):
        if isinstance(inner := node.value, ast.Subscript) and not isinstance(node.slice, ast.Slice):
            yield program.swap(inner.slice, node.slice)


@mutator(Label.INDEX_ERROR)
def length_of_another(program: Program, random: Random) -> Changes:
    measured = [call.args[0] for call in program.calls("len") if call.args]
    indexed = [node.value for node in program.all(ast.Subscript)]
    names = sorted({node.id for node in measured + indexed if isinstance(node, ast.Name)})
    for node in measured if indexed and names else ():
        yield program.replace(node, random.choice(names))
    for call in program.calls("min"):
        yield program.replace(call.func, "max")


@mutator(Label.INDEX_ERROR)
def first_item_of_nothing(program: Program, random: Random) -> Changes:
    for node, _ in initialisations(program):
        for loop in program.all(ast.For):
            if (
                loop in program.siblings(node)
                and loop.lineno > node.lineno
                and isinstance(loop.iter, ast.Name)
            ):
                first = f"{loop.iter.id}[0]"
                yield program.replace(node.value, f"[{first}]" if isinstance(node.value, ast.List) else first)


@mutator(Label.INDEX_ERROR)
def loosened_bound(program: Program, random: Random) -> Changes:
    for test in program.all(ast.Compare) if program.all(ast.Subscript) else ():
        for left, right in zip([test.left, *test.comparators], test.comparators, strict=False):
            sign = program.between(left, right).strip()
            is_about_items = isinstance(left, ast.Subscript) or isinstance(right, ast.Subscript)
            if sign in _OFF_BY_ONE and not is_about_items:
                yield program.replace_between(left, right, sign, _OFF_BY_ONE[sign])
