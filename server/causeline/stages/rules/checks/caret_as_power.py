"""`^` is written for a power, where Python takes it for the exclusive or of two numbers' bits."""

import ast
import re
from collections.abc import Iterator

from causeline.core import Label, Mistake
from causeline.source.program import Program
from causeline.source.queries import is_call_of

_OF_BITS = re.compile(
    r"(?i)xor|bit|\bbin\b|binary|\b0[xb][\da-f]|mask|parity|crypt|cipher|hash|exclusive|异或"
)
_OF_POWERS = re.compile(r"(?i)pow|(?<![a-z])exp(o|\b)|squar|cube|^base$|years?$|degree")
_BitOperator = ast.BitAnd | ast.BitOr | ast.LShift | ast.RShift


def check(program: Program) -> Iterator[Mistake]:
    operations: list[ast.BinOp | ast.AugAssign] = [*program.nodes(ast.BinOp), *program.nodes(ast.AugAssign)]
    carets = [node for node in operations if isinstance(node.op, ast.BitXor)]
    if (
        not carets
        or _OF_BITS.search(program.source)
        or any(isinstance(n.op, _BitOperator) for n in operations)
    ):
        return
    for node in carets:
        left, right = (node.left, node.right) if isinstance(node, ast.BinOp) else (node.target, node.value)
        # Where it fails, as on decimal numbers, the crash is the finding.
        if not any(visit.error for visit in program.flow.visits_of.get(node, ())) and _is_a_power(
            program, node, left, right
        ):
            yield program.mistake("caret-as-power", Label.LOGIC_ERROR, node)


def _is_a_power(program: Program, node: ast.AST, left: ast.expr, right: ast.expr) -> bool:
    # `^` binds more loosely than arithmetic, so `a^2 + b` has `2 + b` on its right.
    base, exponent = _beside(left, "right"), _beside(right, "left")
    if program.flow.value_of(left).kind in (set, bool):
        return False
    named = [getattr(each, "id", "") for each in (base, exponent)]
    statement = program.scopes.statement_of(node)
    named += [getattr(target, "id", "") for target in getattr(statement, "targets", ())]
    if is_call_of(printing := getattr(statement, "value", statement), "print"):
        named += [str(part.value) for part in ast.walk(printing) if isinstance(part, ast.Constant)]
    if isinstance(statement, ast.Return):
        named.append(getattr(program.scopes.frame_of(node), "name", ""))
    if any(_OF_POWERS.search(name) for name in named):
        return True
    match base, exponent:
        case ast.Constant(number), ast.Constant(power):
            return not is_call_of(program.parent[node], "print") and (number in (2, 10) or power == 2)
        case ast.Constant(2 | 10), _:
            return True
        case _, ast.Constant(float() | 2 | 3 | 4):
            return True
    return isinstance(left, ast.BinOp) and isinstance(left.op, ast.Mult) and isinstance(left.right, ast.BinOp)


def _beside(node: ast.expr, side: str) -> ast.expr:
    while isinstance(node, ast.BinOp):
        node = getattr(node, side)
    return node
