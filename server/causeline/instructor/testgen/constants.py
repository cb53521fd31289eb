"""The values that a reference solution names, which are the ones that it tells apart."""

import ast
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

from causeline.source.queries import called_name

_LARGEST = 100_000
_LONGEST = 20
_CONVERTERS = ("int", "float", "eval", "np", "json", "ast", "Decimal", "Fraction")
_PLUMBING = ("input", "split", "strip", "rstrip", "join", "setrecursionlimit", "open", "float", "format")


@dataclass(frozen=True)
class Constants:
    numbers: tuple[float, ...] = ()
    limits: tuple[float, ...] = ()
    """The numbers that something is compared with."""
    words: tuple[str, ...] = ()
    answers: tuple[str, ...] = ()
    """Words that are only printed or returned."""
    functions: tuple[tuple[str, ...], ...] = ()
    """The prelude's, in groups that take the same number of arguments."""
    reads_numbers: bool = True
    tests_sign: bool = False
    """Whether it asks if a value that it was given is above, at or below 0."""
    tests_letters: bool = False
    """Whether it asks what kind a character is, as `isdigit()` does, or has an `else` for other choices."""
    phrases: tuple[str, ...] = ()
    """The texts that something is compared with, also those of several words."""
    large_numbers: tuple[float, ...] = ()
    """Those beyond `numbers`, which are mostly a modulus or stand for infinity."""
    none_lines: frozenset[int] = frozenset()
    """The lines that say `return None`."""
    asks_again: bool = False
    """Whether it reads input in a `while` or a `try`, so that it may take other lines than an example has."""


def find_constants(reference: str, prelude: str) -> Constants:
    tree = ast.parse(reference)
    parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
    numbers: dict[float, bool] = defaultdict(bool)  # whether it is compared with
    words: dict[str, bool] = defaultdict(bool)  # whether it is more than an answer
    for node, parent in parents.items():
        if not isinstance(node, ast.Constant) or called_name(parent) in _PLUMBING:
            continue
        value = node.value
        if isinstance(value, int | float) and not isinstance(value, bool) and value <= _LARGEST:
            is_negative = isinstance(parent, ast.UnaryOp) and isinstance(parent.op, ast.USub)
            user = parents[parent] if is_negative else parent
            numbers[-value if is_negative else value] |= isinstance(user, ast.Compare)
        elif isinstance(value, str) and _is_word(value) and not isinstance(parent, ast.Expr | ast.JoinedStr):
            words[value] |= called_name(parent) != "print" and not isinstance(parent, ast.Return | ast.IfExp)
    return Constants(
        numbers=tuple(numbers),
        limits=tuple(filter(numbers.get, numbers)),
        words=tuple(filter(words.get, words)),
        answers=tuple(word for word in words if not words[word]),
        functions=_functions(prelude),
        reads_numbers=any(isinstance(node, ast.Name) and node.id in _CONVERTERS for node in parents),
        tests_sign=_tests_sign(parents),
        tests_letters=any(map(_tests_a_letter, parents)),
        phrases=tuple(
            node.value
            for node, parent in parents.items()
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value != "__main__"
            if isinstance(parent, ast.Compare | ast.MatchValue) and node.value.isprintable()
        ),
        large_numbers=tuple(
            node.value
            for node in parents
            if isinstance(node, ast.Constant) and isinstance(node.value, int | float)
            if _LARGEST < node.value < _LARGEST**2
        ),
        none_lines=frozenset(
            node.lineno for node in parents if isinstance(node, ast.Return) and _is_none(node.value)
        ),
        asks_again=any(
            called_name(inner) == "input"
            for node in parents
            if isinstance(node, ast.While | ast.Try)
            for inner in ast.walk(node)
        ),
    )


def _tests_a_letter(node: ast.AST) -> bool:
    match node:
        case ast.If(
            ast.Compare(_, _, [ast.Constant(str())]),
            orelse=[ast.If(ast.Compare(_, _, [ast.Constant(str())]), orelse=[rest, *_])],
        ):
            return not isinstance(rest, ast.If)
        case ast.Compare(_, [ast.In() | ast.NotIn()], [ast.Constant(str())]):
            return True
        case ast.Compare(left, _, others):
            return any(isinstance(each, ast.Constant) and each.value == " " for each in (left, *others))
    return isinstance(node, ast.Attribute) and node.attr.startswith("is") and hasattr(str, node.attr)


def _is_none(node: ast.expr | None) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def _is_word(text: str) -> bool:
    return len(text) <= _LONGEST and text.split() == [text] and text != "__main__"


def _tests_sign(parents: Mapping[ast.AST, ast.AST]) -> bool:
    given: set[str] = set()  # the names that get what was typed or passed
    changed: dict[str, int] = {}  # the first line on which a name gets anything else
    for node in parents:
        if isinstance(node, ast.arg):
            given.add(node.arg)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            statement = parents[node]
            while isinstance(statement, ast.Tuple):
                statement = parents[statement]
            is_read = isinstance(statement, ast.Assign) and "input(" in ast.unparse(statement.value)
            is_item = isinstance(statement, ast.For | ast.comprehension) and isinstance(
                statement.iter, ast.Name
            )
            if is_read or is_item:
                given.add(node.id)
            else:
                changed[node.id] = min(node.lineno, changed.get(node.id, node.lineno))
    # A `while` also tests the values that its body makes.
    loops = {node.lineno for node in parents if isinstance(node, ast.While)}
    return any(
        name not in changed or (node.lineno < changed[name] and node.lineno not in loops)
        for node in parents
        if isinstance(node, ast.Compare)
        for pair in pairwise((node.left, *node.comparators))
        for value, mark in (pair, pair[::-1])
        if (name := _name_in(value)) in given and _is_not_positive(mark)
    )


def _name_in(node: ast.expr) -> str:
    match node:
        case ast.Name(name) | ast.Call(ast.Name("int" | "float"), [ast.Name(name)]):
            return name
    return ""


def _is_not_positive(node: ast.expr) -> bool:
    match node:
        case ast.Constant(0) | ast.UnaryOp(ast.USub(), ast.Constant()):
            return True
    return False


def _functions(prelude: str) -> tuple[tuple[str, ...], ...]:
    groups: dict[object, list[str]] = defaultdict(list)
    for statement in ast.parse(prelude).body:
        if isinstance(statement, ast.FunctionDef):
            groups[len(statement.args.args)].append(statement.name)
        elif isinstance(statement, ast.ImportFrom):
            groups[statement.module] += [alias.asname or alias.name for alias in statement.names]
    return tuple(map(tuple, groups.values()))
