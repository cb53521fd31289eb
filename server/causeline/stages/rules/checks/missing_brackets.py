"""A formula lacks the brackets that the code itself shows it needs, as in `average = a + b / 2`."""

import ast
import re
from collections.abc import Iterator

from causeline.core import Label, Mistake
from causeline.source.program import Program

_AVERAGE = re.compile(r"(?i)average|avg|mean|(?<![a-z])ave?(?![a-z])|mid|median|cent(er|re)|semi|平均")
_Division = ast.Div | ast.FloorDiv


def check(program: Program) -> Iterator[Mistake]:
    for node in program.nodes(ast.BinOp):
        if (
            found := _average(program, node)
            or _root(program, node)
            or _fahrenheit(program, node)
            or _idle_one(program, node)
        ):
            first, wanted = found
            facts = {"first": program.code(first), "wanted": wanted}
            yield program.mistake("missing-brackets", Label.LOGIC_ERROR, node, **facts)
    for test in program.nodes(ast.Compare):
        match test:
            case ast.Compare(_, [_, _], [ast.BinOp(_, ast.BitAnd() | ast.BitOr() as op, right) as joined, _]):
                # `0 < (x & 3) < 3` has a mask on the right, where a comparison would have a variable.
                if not isinstance(right, ast.Constant):
                    sign, word = ("&", "and") if isinstance(op, ast.BitAnd) else ("|", "or")
                    facts = {"first": program.code(joined), "sign": sign, "word": word}
                    yield program.mistake("missing-brackets", Label.LOGIC_ERROR, test, None, "bits", **facts)


def _average(program: Program, node: ast.BinOp) -> tuple[ast.expr, str] | None:
    """Match a sum of which only the last term is divided, by the number of terms."""
    match node:
        case ast.BinOp(others, ast.Add(), ast.BinOp(last, op, ast.Constant(count)) as share) if isinstance(
            op, _Division
        ):
            terms = [*_terms(others), last]
        case _:
            return None
    # `low + (high - low) / 2` and `x + width / 2` are right as they stand.
    if len(terms) != count or len({type(term) for term in terms}) > 1 or isinstance(last, ast.BinOp):
        return None
    if _is_bracketed(program, node, share) or re.search(
        r"(?i)width|height|size|len|^[wh]$|^d", program.code(last)
    ):
        return None
    if len(terms) == 2 and not _AVERAGE.search(_what_it_is_called(program, node)):
        return None
    return share, _with_brackets(program, node, others, last)


def _root(program: Program, node: ast.BinOp) -> tuple[ast.expr, str] | None:
    """Match `x ** 1/2`."""
    match node:
        case ast.BinOp(
            ast.BinOp(_, ast.Pow(), ast.Constant(1) as one) as power, ast.Div(), ast.Constant() as root
        ):
            if not _is_bracketed(program, node, power):
                return power, _with_brackets(program, node, one, root)
    return None


def _fahrenheit(program: Program, node: ast.BinOp) -> tuple[ast.expr, str] | None:
    """Match `f - 32 * 5 / 9`, `f - 32 / 1.8` and `5 / 9 * f - 32`."""
    if not isinstance(node.op, ast.Sub):
        return None
    if _numbers(node.right) in ([32, 5, 9], [32, 1.8]):
        start = next(part for part in ast.walk(node.right) if getattr(part, "value", None) == 32)
        assert isinstance(start, ast.expr)
        return node.right, _with_brackets(program, node, node.left, start)
    match node:
        case ast.BinOp(ast.BinOp(factor, ast.Mult(), degrees) as product, _, ast.Constant(32)) if _numbers(
            factor
        ) == [5, 9]:
            return product, _with_brackets(program, node, degrees, node.right)
    return None


def _idle_one(program: Program, node: ast.BinOp) -> tuple[ast.expr, str] | None:
    """Match `n + 1 * 2` and `n * n + 1 / 2`, where the 1 makes sense only as part of the sum."""
    match node:
        case ast.BinOp(
            left,
            ast.Add() | ast.Sub(),
            ast.BinOp(ast.Constant(1) as one, op, ast.Constant(int(number))) as part,
        ):
            is_idle = isinstance(op, ast.Mult) and number < 10 and isinstance(left, ast.Name)
            is_series = isinstance(op, _Division) and number == 2 and _is_a_square(left)
            if _is_bracketed(program, node, part) or isinstance(program.parent[node], ast.BinOp):
                return None
            if is_idle or is_series:
                return part, _with_brackets(
                    program, node, left.right if isinstance(left, ast.BinOp) else left, one
                )
    return None


def _is_a_square(node: ast.expr) -> bool:
    return (
        isinstance(node, ast.BinOp)
        and isinstance(node.op, ast.Mult)
        and ast.dump(node.left) == ast.dump(node.right)
    )


def _terms(node: ast.expr) -> list[ast.expr]:
    terms = []
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        terms.append(node.right)
        node = node.left
    return [node, *reversed(terms)]


def _numbers(node: ast.expr) -> list[object]:
    """Return the factors and divisors of a product, with None for any that is not a constant."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | _Division):
        return [*_numbers(node.left), *_numbers(node.right)]
    return [node.value if isinstance(node, ast.Constant) else None]


def _what_it_is_called(program: Program, node: ast.expr) -> str:
    """Return the function's name if the node is its result, or else the statement's text up to the node."""
    statement = program.scopes.statement_of(node)
    assert isinstance(statement, ast.stmt)
    if isinstance(statement, ast.Return):
        return getattr(program.scopes.frame_of(node), "name", "")
    return program.source[program.start(statement) : program.start(node)]


def _is_bracketed(program: Program, whole: ast.expr, part: ast.expr) -> bool:
    """Whether the first or last operand has brackets of its own, which show that its order is meant."""
    return program.start(part) != program.start(whole) and program.end(part) != program.end(whole)


def _with_brackets(program: Program, whole: ast.expr, first: ast.expr, last: ast.expr) -> str:
    source, start, end = program.source, program.start(first), program.end(last)
    text = f"{source[program.start(whole) : start]}({source[start:end]}){source[end : program.end(whole)]}"
    return " ".join(text.split())
