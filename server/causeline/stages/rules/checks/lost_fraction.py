"""`//` drops the fraction that a formula needs, as in `5 // 9`."""

import ast
import re
from collections.abc import Iterator, Sequence

from causeline.core import Label, Mistake
from causeline.source.program import Program
from causeline.source.queries import called, calls_of, is_call_of

RULE = "lost-fraction"
# Fractions in formulas go up to 22/7. Larger numbers are sizes, which are shared out on purpose.
_LARGEST_NUMERATOR = 22
_AVERAGE = re.compile(r"(?i)average|avg|(?<![a-z])mean(?![a-z])")


def check(program: Program) -> Iterator[Mistake]:
    for node in program.nodes(ast.BinOp, ast.Call):
        match node:
            case ast.BinOp(top, ast.FloorDiv(), bottom):
                variant = ""
            case ast.Call(ast.Name("int"), [ast.BinOp(top, ast.Div(), bottom)]):
                variant = "int"
            case _:
                continue
        match top, bottom:
            case ast.Constant(int(above)), ast.Constant(int(below)):
                if below and above % below and _is_in_a_formula(program, node, above, below):
                    facts = {"whole": str(above // below), "exact": f"{above / below:.3g}"}
                    yield program.mistake(RULE, Label.LOGIC_ERROR, node, None, variant, **facts)
            case _ if _is_a_share(program, node, bottom):
                yield program.mistake(RULE, Label.LOGIC_ERROR, node, None, "share")
            case _ if not variant and _is_a_reported_average(program, node):
                yield program.mistake(RULE, Label.LOGIC_ERROR, node, None, "average")


def _is_in_a_formula(program: Program, node: ast.AST, above: int, below: int) -> bool:
    match program.parent[node]:
        case ast.Assign([ast.Name() as target]) if variable := program.scopes.variable.get(target):
            uses = variable.reads if len(variable.bindings) == 1 and above < below else []
            return any(_is_a_factor(program, use) for use in uses)
        case ast.BinOp() as outer if above < below:
            return _has_a_variable(program, outer)
    return (above < below or above <= _LARGEST_NUMERATOR) and _is_a_factor(program, node)


def _is_a_factor(program: Program, node: ast.AST) -> bool:
    outer = program.parent[node]
    is_product = isinstance(getattr(outer, "op", None), ast.Mult | ast.Pow)
    sides = (program.flow.value_of(side).kind for side in ast.iter_child_nodes(outer))
    is_repetition = any(isinstance(side, ast.List) for side in ast.iter_child_nodes(outer)) or str in sides
    return (is_product and not is_repetition and _has_a_variable(program, outer)) or is_call_of(outer, "pow")


def _has_a_variable(program: Program, node: ast.AST) -> bool:
    """Whether the sum around the node is more than a demonstration with numbers alone."""
    while isinstance(program.parent[node], ast.BinOp):
        node = program.parent[node]
    return any(isinstance(part, ast.Name) for part in ast.walk(node))


def _is_a_share(program: Program, node: ast.AST, whole: ast.expr) -> bool:
    """Whether the node is the `part // whole` of a percentage. `n // 100 * 100` rounds on purpose."""
    outer = program.parent[node]
    if not isinstance(outer, ast.BinOp) or not isinstance(outer.op, ast.Mult):
        return False
    is_fixed = isinstance(whole, ast.Constant) and whole.value in (10, 100, 1000)
    return not is_fixed and any(getattr(side, "value", 0) == 100 for side in (outer.left, outer.right))


def _is_a_reported_average(program: Program, node: ast.AST) -> bool:
    """Whether the result is called an average, and is only shown. Otherwise it may be a position."""
    function = program.scopes.frame_of(node)
    uses: Sequence[ast.AST]
    match program.parent[node]:
        case ast.Assign([ast.Name(name) as target]) if _AVERAGE.search(name):
            variable = program.scopes.variable.get(target)
            uses = variable.reads if variable else []
        case ast.Return() if _AVERAGE.search(getattr(function, "name", "")):
            uses = calls_of(program.scopes, function)
        case _:
            return False
    return bool(uses) and all(_is_shown(program.parent[use]) for use in uses)


def _is_shown(outer: ast.AST) -> bool:
    return isinstance(outer, ast.FormattedValue) or called(outer) in (
        "print",
        "str",
        "format",
        "round",
        "float",
    )
