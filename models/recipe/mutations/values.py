"""Mistakes with values: their types, their conversions and arithmetic."""

import ast
from random import Random

from causeline.core.taxonomy import Label
from models.recipe.mutations.program import Changes, Program, mutator

_OPERATORS: dict[type, tuple[str, ...]] = {
    # The sign itself, then those that it is taken for.
    ast.Add: ("+", "-", "*"),
    ast.Sub: ("-", "+"),
    ast.Mult: ("*", "+", "**"),
    ast.Div: ("/", "//", "%"),
    ast.FloorDiv: ("//", "/", "%"),
    ast.Mod: ("%", "//", "/"),
    ast.Pow: ("**", "^", "*"),
    ast.Lt: ("<", "<=", ">"),
    ast.LtE: ("<=", "<", ">="),
    ast.Gt: (">", ">=", "<"),
    ast.GtE: (">=", ">", "<="),
    ast.Eq: ("==", "!=", ">="),
    ast.NotEq: ("!=", "=="),
    ast.And: ("and", "or", "&"),
    ast.Or: ("or", "and", "|"),
}


@mutator(Label.TYPE_ERROR)
def missing_conversion(program: Program, random: Random) -> Changes:
    for call in program.calls("int", "float", "str", "list", "eval"):
        if len(call.args) == 1:
            yield program.replace(call, program.text(call.args[0]))
    for call in program.calls("map"):
        if len(call.args) == 2:
            yield program.replace(call, program.text(call.args[1]))


@mutator(Label.TYPE_ERROR, Label.VALUE_ERROR)
def wrong_conversion(program: Program, random: Random) -> Changes:
    others = {"int": ["float", "str"], "float": ["int"], "eval": ["int", "float", "list"], "str": ["int"]}
    for name in program.reads():
        if name.id in others:
            yield program.replace(name, random.choice(others[name.id]))


@mutator(Label.TYPE_ERROR)
def text_plus_number(program: Program, random: Random) -> Changes:
    for call in program.calls("print"):
        if len(call.args) > 1 and not call.keywords:
            plus = random.choice([" + ", "+"])
            yield program.replace(call, f"print({plus.join(map(program.text, call.args))})")


@mutator(Label.TYPE_ERROR)
def missing_len_or_range(program: Program, random: Random) -> Changes:
    for call in program.calls("len", "range"):
        if len(call.args) == 1:
            yield program.replace(call, program.text(call.args[0]))


@mutator(Label.TYPE_ERROR, Label.LOGIC_ERROR)
def quoted_number(program: Program, random: Random) -> Changes:
    quote = "'" if "'" in program.code else '"'
    for node in program.all(ast.Constant):
        if type(node.value) is int and isinstance(program.parent[node], ast.Compare | ast.Assign):
            yield program.replace(node, f"{quote}{node.value!r}{quote}")


@mutator(Label.TYPE_ERROR, Label.OTHER_ERROR, Label.INDEX_ERROR)
def wrong_empty_value(program: Program, random: Random) -> Changes:
    empties = ("[]", "{}", "()", "0", "''" if "'" in program.code else '""', "None")
    for node in program.all(ast.Assign):
        if program.text(node.value) in empties:
            yield program.replace(node.value, random.choice(empties))


@mutator(Label.TYPE_ERROR)
def missing_times_sign(program: Program, random: Random) -> Changes:
    for node in program.all(ast.BinOp):
        if (between := program.between(node.left, node.right)).replace(" ", "") in ("*(", ")*("):
            yield program.replace_between(node.left, node.right, between, between.split("*")[0].strip() + "(")


@mutator(Label.LOGIC_ERROR)
def wrong_operator(program: Program, random: Random) -> Changes:
    places: list[tuple[ast.expr, ast.AST, ast.expr]] = []
    places += [(node.left, node.op, node.right) for node in program.all(ast.BinOp)]
    places += [(node.target, node.op, node.value) for node in program.all(ast.AugAssign)]
    places += [(node.left, node.ops[0], node.comparators[0]) for node in program.all(ast.Compare)]
    places += [(node.values[0], node.op, node.values[1]) for node in program.all(ast.BoolOp)]
    for left, operator, right in places:
        if signs := _OPERATORS.get(type(operator)):
            yield program.replace_between(left, right, signs[0], random.choice(signs[1:]))


@mutator(Label.LOGIC_ERROR, Label.INDEX_ERROR, Label.OTHER_ERROR)
def wrong_constant(program: Program, random: Random) -> Changes:
    for node in program.all(ast.Constant):
        if isinstance(node.value, bool):
            yield program.replace(node, str(not node.value))
        elif isinstance(node.value, int):
            yield program.replace(node, str(abs(node.value + random.choice([-1, 1]))))


@mutator(Label.LOGIC_ERROR)
def or_constant(program: Program, random: Random) -> Changes:
    for node in program.all(ast.BoolOp):
        match node:
            case ast.BoolOp(ast.Or(), [*_, ast.Compare(_, [ast.Eq()], [ast.Constant() as value]) as last]):
                yield program.replace(last, program.text(value))


@mutator(Label.OTHER_ERROR)
def division_by_zero(program: Program, random: Random) -> Changes:
    divisions = [node for node in program.all(ast.BinOp) if type(node.op) in (ast.Div, ast.FloorDiv, ast.Mod)]
    divisors = {program.text(node.right) for node in divisions}
    for loop in program.all(ast.For):
        if program.text(loop.target) in divisors and loop.iter in program.calls("range"):
            assert isinstance(loop.iter, ast.Call)
            if len(loop.iter.args) == 2:
                yield program.replace(loop.iter, f"range({program.text(loop.iter.args[1])})")
    for node in program.all(ast.Assign):
        if program.text(node.targets[0]) in divisors and isinstance(node.value, ast.Constant):
            yield program.replace(node.value, "0")
    for division in divisions:
        if isinstance(division.left, ast.Name) and isinstance(division.right, ast.Name | ast.Constant):
            left, right = division.left, division.right
            yield program.swap(left, right)
