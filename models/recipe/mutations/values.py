"""Mistakes with values: their types, their conversions and arithmetic."""

import ast
from random import Random

from causeline.core.taxonomy import Label
from causeline.source.mutations.operators import sign_changes
from causeline.source.mutations.values import unwrap, value_changes
from causeline.source.program import Program
from models.recipe.mutations.editing import replace_sign, swap
from models.recipe.mutations.mutator import Changes, mutator, of_kind
from models.recipe.mutations.places import calls_of, find, reads, text_between

_WRONG_SIGNS = ("boundary", "opposite", "comparison", "plus-minus", "arithmetic", "and-or")
# The product's operators leave these out, or only go the other way.
_LOOKALIKES: dict[type, tuple[str, str]] = {
    ast.Div: ("/", "//"),
    ast.Pow: ("**", "^"),
    ast.And: ("and", "&"),
    ast.Or: ("or", "|"),
}


@mutator(Label.TYPE_ERROR)
def missing_conversion(program: Program, random: Random) -> Changes:
    for call in calls_of(program, "int", "float", "str", "list", "eval"):
        if len(call.args) == 1:
            yield unwrap(program, call).patches
    for call in calls_of(program, "map"):
        if len(call.args) == 2:
            yield program.patch(call, program.text(call.args[1]))


@mutator(Label.TYPE_ERROR, Label.VALUE_ERROR)
def wrong_conversion(program: Program, random: Random) -> Changes:
    others = {"int": ["float", "str"], "float": ["int"], "eval": ["int", "float", "list"], "str": ["int"]}
    for name in reads(program):
        if name.id in others:
            yield program.patch(name, random.choice(others[name.id]))


@mutator(Label.TYPE_ERROR)
def text_plus_number(program: Program, random: Random) -> Changes:
    for call in calls_of(program, "print"):
        if len(call.args) > 1 and not call.keywords:
            plus = random.choice([" + ", "+"])
            yield program.patch(call, f"print({plus.join(map(program.text, call.args))})")


@mutator(Label.TYPE_ERROR)
def missing_len_or_range(program: Program, random: Random) -> Changes:
    for call in calls_of(program, "len", "range"):
        if len(call.args) == 1:
            yield unwrap(program, call).patches


@mutator(Label.TYPE_ERROR, Label.LOGIC_ERROR)
def quoted_number(program: Program, random: Random) -> Changes:
    quote = "'" if "'" in program.source else '"'
    for node in find(program, ast.Constant):
        if type(node.value) is int and isinstance(program.parent[node], ast.Compare | ast.Assign):
            yield program.patch(node, f"{quote}{node.value!r}{quote}")


@mutator(Label.TYPE_ERROR, Label.OTHER_ERROR, Label.INDEX_ERROR)
def wrong_empty_value(program: Program, random: Random) -> Changes:
    empties = ("[]", "{}", "()", "0", "''" if "'" in program.source else '""', "None")
    for node in find(program, ast.Assign):
        if program.text(node.value) in empties:
            yield program.patch(node.value, random.choice(empties))


@mutator(Label.TYPE_ERROR)
def missing_times_sign(program: Program, random: Random) -> Changes:
    for node in find(program, ast.BinOp):
        if (between := text_between(program, node.left, node.right)).replace(" ", "") in ("*(", ")*("):
            yield from replace_sign(
                program, node.left, node.right, between, between.split("*")[0].strip() + "("
            )


@mutator(Label.LOGIC_ERROR)
def wrong_operator(program: Program, random: Random) -> Changes:
    places: list[tuple[ast.AST, ast.expr, ast.AST, ast.expr]] = []
    places += [(node, node.left, node.op, node.right) for node in find(program, ast.BinOp)]
    places += [(node, node.target, node.op, node.value) for node in find(program, ast.AugAssign)]
    places += [(node, node.left, node.ops[0], node.comparators[0]) for node in find(program, ast.Compare)]
    places += [(node, node.values[0], node.op, node.values[1]) for node in find(program, ast.BoolOp)]
    for place, left, operator, right in places:
        changes = of_kind(sign_changes(program, place), *_WRONG_SIGNS)
        # `a & not b` wouldn't parse.
        if (signs := _LOOKALIKES.get(type(operator))) and not isinstance(right, ast.UnaryOp):
            changes += replace_sign(program, left, right, *signs)
        if changes:
            yield random.choice(changes)


@mutator(Label.LOGIC_ERROR, Label.INDEX_ERROR, Label.OTHER_ERROR)
def wrong_constant(program: Program, random: Random) -> Changes:
    for node in find(program, ast.Constant):
        if isinstance(node.value, int):
            yield random.choice(of_kind(value_changes(program, node), "truth", "number-by-one"))


@mutator(Label.LOGIC_ERROR)
def or_constant(program: Program, random: Random) -> Changes:
    for node in find(program, ast.BoolOp):
        match node:
            case ast.BoolOp(ast.Or(), [*_, ast.Compare(_, [ast.Eq()], [ast.Constant() as value]) as last]):
                yield program.patch(last, program.text(value))


@mutator(Label.OTHER_ERROR)
def division_by_zero(program: Program, random: Random) -> Changes:
    divisions = [
        node for node in find(program, ast.BinOp) if type(node.op) in (ast.Div, ast.FloorDiv, ast.Mod)
    ]
    divisors = {program.text(node.right) for node in divisions}
    for loop in find(program, ast.For):
        if program.text(loop.target) in divisors and loop.iter in calls_of(program, "range"):
            assert isinstance(loop.iter, ast.Call)
            if len(loop.iter.args) == 2:
                yield program.patch(loop.iter, f"range({program.text(loop.iter.args[1])})")
    for node in find(program, ast.Assign):
        if program.text(node.targets[0]) in divisors and isinstance(node.value, ast.Constant):
            yield program.patch(node.value, "0")
    for division in divisions:
        if isinstance(division.left, ast.Name) and isinstance(division.right, ast.Name | ast.Constant):
            left, right = division.left, division.right
            yield swap(program, left, right)
