"""One-line mutants, made without the product's own mutations so that its trial edits don't mirror them."""

import ast
import random
from collections.abc import Iterator
from dataclasses import dataclass

_OTHER_SIGN: dict[type[ast.AST], str] = {
    ast.Add: "-",
    ast.Sub: "+",
    ast.Mult: "+",
    ast.Div: "*",
    ast.FloorDiv: "%",
    ast.Mod: "//",
    ast.Lt: "<=",
    ast.LtE: "<",
    ast.Gt: ">=",
    ast.GtE: ">",
    ast.Eq: "!=",
    ast.NotEq: "==",
    ast.In: "not in",
    ast.NotIn: "in",
    ast.Is: "is not",
    ast.IsNot: "is",
    ast.And: "or",
    ast.Or: "and",
}


@dataclass(frozen=True)
class Mutant:
    kind: str
    line: int
    source: str


def draw_mutants(source: str, count: int, chance: random.Random) -> list[Mutant]:
    """Return mutants that compile, each of a kind drawn evenly from those that the source allows."""
    by_kind: dict[str, list[Mutant]] = {}
    lines = source.encode().split(b"\n")
    for kind, node, text in _changes(ast.parse(source), source):
        row = lines[node.lineno - 1]
        changed = row[: node.col_offset] + text.encode() + row[node.end_col_offset :]
        mutated = b"\n".join([*lines[: node.lineno - 1], changed, *lines[node.lineno :]]).decode()
        by_kind.setdefault(kind, []).append(Mutant(kind, node.lineno, mutated))
    drawn: list[Mutant] = []
    while len(drawn) < count and (kinds := [each for each in by_kind.values() if each]):
        mutants = chance.choice(kinds)
        mutant = mutants.pop(chance.randrange(len(mutants)))
        drawn += [mutant] if _compiles(mutant.source) else []
    return drawn


def _compiles(source: str) -> bool:
    try:
        compile(source, "mutant", "exec", dont_inherit=True)
    except SyntaxError:
        return False
    return True


def _changes(tree: ast.Module, source: str) -> Iterator[tuple[str, ast.expr | ast.stmt, str]]:
    # Before Python 3.12, the parts of an f-string have no places of their own.
    left_alone = {part for each in ast.walk(tree) if _is_inert(each) for part in ast.walk(each)}
    for node in ast.walk(tree):
        if (
            isinstance(node, ast.expr | ast.stmt)
            and node.lineno == node.end_lineno
            and node not in left_alone
        ):
            yield from ((kind, node, text) for kind, text in _replacements(node, source))
        if isinstance(node, ast.FunctionDef):
            names = [each.arg for each in node.args.args if each.arg not in ("self", "cls")]
            reads = (each for each in ast.walk(node) if isinstance(each, ast.Name) and each not in left_alone)
            for read in (each for each in reads if each.id in names[1:] and isinstance(each.ctx, ast.Load)):
                yield "variable", read, names[names.index(read.id) - 1]


def _is_inert(node: ast.AST) -> bool:
    return isinstance(node, ast.JoinedStr) or (
        isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    )


def _replacements(node: ast.expr | ast.stmt, source: str) -> Iterator[tuple[str, str]]:
    def text(part: ast.AST) -> str:
        is_bare = isinstance(part, ast.Name | ast.Constant | ast.Call | ast.Subscript | ast.Attribute)
        return ("{}" if is_bare else "({})").format(ast.get_source_segment(source, part))

    match node:
        case ast.BinOp(left, sign, right) if type(sign) in _OTHER_SIGN:
            yield "arithmetic", f"{text(left)} {_OTHER_SIGN[type(sign)]} {text(right)}"
        case ast.AugAssign(target, sign, value) if type(sign) in _OTHER_SIGN:
            yield "arithmetic", f"{text(target)} {_OTHER_SIGN[type(sign)]}= {text(value)}"
        case ast.Compare(left, [test], [right]):
            yield "comparison", f"{text(left)} {_OTHER_SIGN[type(test)]} {text(right)}"
        case ast.BoolOp(joiner, values):
            yield "logic", f" {_OTHER_SIGN[type(joiner)]} ".join(map(text, values))
        case ast.UnaryOp(ast.Not(), operand):
            yield "logic", text(operand)
        case ast.Constant(bool(truth)):
            yield "logic", str(not truth)
        case ast.Constant(int(number)):
            yield from (("number", str(number + step)) for step in (1, -1))
        case ast.Constant(str(words)) if words:
            yield "text", repr(words[:-1])
        case ast.Call(ast.Attribute(owner), [], []):
            yield "dropped call", text(owner)
        case ast.Expr(ast.Call()) | ast.Raise():
            yield "dropped statement", "pass"
