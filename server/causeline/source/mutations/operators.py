"""Mutations of operators: another sign, other brackets, an operand left out."""

import ast
from collections.abc import Iterator
from itertools import pairwise

from causeline.source.patches import Mutation, Patch
from causeline.source.program import Program

_SIGNS: dict[type[ast.AST], str] = {
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.In: "in",
    ast.NotIn: "not in",
    ast.Is: "is",
    ast.IsNot: "is not",
    ast.And: "and",
    ast.Or: "or",
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.BitXor: "^",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.LShift: "<<",
    ast.RShift: ">>",
}
_COMPARISONS = {
    "<": {"<=": "boundary", ">": "opposite", ">=": "opposite", "==": "comparison", "!=": "comparison"},
    "<=": {"<": "boundary", ">=": "opposite", ">": "opposite", "==": "comparison"},
    ">": {">=": "boundary", "<": "opposite", "<=": "opposite", "==": "comparison", "!=": "comparison"},
    ">=": {">": "boundary", "<=": "opposite", "<": "opposite", "==": "comparison"},
    "==": {"!=": "opposite", "<=": "comparison", ">=": "comparison", "<": "comparison", ">": "comparison"},
    "!=": {"==": "opposite", "<": "comparison", ">": "comparison"},
    "in": {"not in": "opposite", "==": "comparison"},
    "not in": {"in": "opposite"},
    "is": {"==": "lookalike-sign", "is not": "opposite"},
    "is not": {"!=": "lookalike-sign", "is": "opposite"},
}
_ARITHMETIC = {
    "+": {"-": "plus-minus", "*": "arithmetic"},
    "-": {"+": "plus-minus", "*": "arithmetic"},
    "*": {"+": "arithmetic", "**": "arithmetic", "//": "arithmetic", "/": "arithmetic"},
    "/": {"//": "lookalike-sign", "%": "arithmetic", "*": "arithmetic"},
    "//": {"/": "arithmetic", "%": "arithmetic", "*": "arithmetic"},
    "%": {"//": "arithmetic"},
    "**": {"*": "arithmetic"},
    "^": {"**": "lookalike-sign", "|": "arithmetic"},
    "&": {" and ": "lookalike-sign", "|": "arithmetic"},
    "|": {" or ": "lookalike-sign", "&": "arithmetic"},
    "<<": {">>": "arithmetic"},
    ">>": {"<<": "arithmetic"},
}


def sign_changes(program: Program, node: ast.AST) -> Iterator[Mutation]:
    match node:
        case ast.Compare():
            yield from _comparison(program, node)
        case ast.BinOp():
            yield from _arithmetic(program, node)
            yield from _regrouped(program, node)
        case ast.BoolOp():
            yield from _logic(program, node)
            yield from _negated(program, node.values)
        case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
            yield from _negated(program, [test for each in node.generators for test in each.ifs])
        case ast.UnaryOp(op=ast.Not() | ast.USub()):
            yield program.replace("negation", node, program.operand(node.operand))
        case ast.AugAssign() if sign := _SIGNS.get(type(node.op)):
            for other, kind in {**_ARITHMETIC[sign], "": "accumulation"}.items():
                yield from program.between(kind, node.target, node.value, f"{sign}=", f"{other}=")
        case ast.Assign(targets=[ast.Name() | ast.Subscript() | ast.Attribute() as target]):
            if any(isinstance(outer, ast.For | ast.While) for outer in program.scopes.ancestors(node)):
                yield from program.between("accumulation", target, node.value, "=", "+=")
        case ast.Expr(value=ast.Compare(ops=[ast.Eq()]) as test):
            yield from program.between("lookalike-sign", test.left, test.comparators[0], "==", "=")
        case ast.If() | ast.IfExp() | ast.While() if not isinstance(node.test, ast.Compare | ast.UnaryOp):
            yield program.replace("negation", node.test, f"not {program.operand(node.test)}")


def _negated(program: Program, tests: list[ast.expr]) -> Iterator[Mutation]:
    for test in tests:
        if not isinstance(test, ast.Compare | ast.UnaryOp):
            yield program.replace("negation", test, f"not {program.operand(test)}")


def _comparison(program: Program, node: ast.Compare) -> Iterator[Mutation]:
    boundaries: list[Patch] = []
    for operator, (left, right) in zip(node.ops, pairwise([node.left, *node.comparators]), strict=True):
        sign = _SIGNS[type(operator)]
        for other, kind in _COMPARISONS[sign].items():
            for change in program.between(kind, left, right, sign, other):
                boundaries += change.patches if kind == "boundary" else ()
                yield change
    if len(boundaries) > 1:
        yield Mutation("boundary", node.lineno, tuple(boundaries))
    if len(node.ops) > 1:
        shorter = program.source[program.start(node) : program.end(node.comparators[-2])]
        yield program.replace("drop-condition", node, shorter)
        return
    subject, right = program.operand(node.left), node.comparators[0]
    if isinstance(node.ops[0], ast.Lt | ast.LtE):
        yield program.replace("add-condition", node, f"0 <= {program.text(node)}")
    if isinstance(right, ast.Constant) and isinstance(right.value, str) and isinstance(node.ops[0], ast.Eq):
        yield program.replace("add-condition", node, f"{subject} in {(right.value, right.value[::-1])}")


def _arithmetic(program: Program, node: ast.BinOp) -> Iterator[Mutation]:
    sign = _SIGNS.get(type(node.op), "")
    for other, kind in _ARITHMETIC.get(sign, {}).items():
        yield from program.between(kind, node.left, node.right, sign, other)
    left, right = program.operand(node.left), program.operand(node.right)
    is_by_one = sign in ("+", "-") and right == "1"
    yield program.replace("drop-one" if is_by_one else "drop-term", node, left)
    yield program.replace("drop-term", node, right)
    if sign != "*" and not is_by_one:
        yield program.replace("swap-operands", node, f"{right} {sign} {left}")
    if sign in ("/", "//"):
        yield program.replace("round-up", node, f"(({left} + {right} - 1) // {right})")


def _regrouped(program: Program, node: ast.BinOp) -> Iterator[Mutation]:
    """Yield the mutations that regroup `a + b / 2` as `(a + b) / 2`, and the other way round."""

    def spelt(*parts: ast.expr | ast.operator) -> str:
        return " ".join(
            program.operand(part) if isinstance(part, ast.expr) else _SIGNS.get(type(part), "@")
            for part in parts
        )

    if isinstance(inner := node.right, ast.BinOp):
        text = f"({spelt(node.left, node.op, inner.left)}) {spelt(inner.op, inner.right)}"
        yield program.replace("brackets", node, text)
    if isinstance(inner := node.left, ast.BinOp):
        text = f"{spelt(inner.left, inner.op)} ({spelt(inner.right, node.op, node.right)})"
        yield program.replace("brackets", node, text)


def _logic(program: Program, node: ast.BoolOp) -> Iterator[Mutation]:
    sign = _SIGNS[type(node.op)]
    for left, right in pairwise(node.values):
        yield from program.between("and-or", left, right, sign, "or" if sign == "and" else "and")
    for dropped in node.values:
        rest = (program.operand(value) for value in node.values if value is not dropped)
        yield program.replace("drop-condition", node, f" {sign} ".join(rest))
    first, *others = node.values
    # `x == 1 or 2`, and `a and b == 1`
    if isinstance(first, ast.Compare) and all(isinstance(other, ast.Constant) for other in others):
        start = f"{program.text(first.left)} {_SIGNS[type(first.ops[0])]}"
        patches = (program.patch(other, f"{start} {program.text(other)}") for other in others)
        yield Mutation("spell-out", node.lineno, tuple(patches))
    elif isinstance(last := others[-1], ast.Compare) and not isinstance(first, ast.Compare | ast.Call):
        end = f"{_SIGNS[type(last.ops[0])]} {program.text(last.comparators[0])}"
        yield program.replace("spell-out", first, f"{program.operand(first)} {end}")
