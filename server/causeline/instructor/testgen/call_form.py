"""Reading the values in a test's `call` or `code`."""

import ast
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace

from causeline.instructor.testgen.example import EACH, Example, Input, Place, Size, Value, columns_of
from causeline.instructor.testgen.literals import FILLINGS, Literals, NotLiteralError
from causeline.source.patches import Mutation, Patch
from causeline.source.program import Program
from causeline.source.queries import called_name

_NOT_UNDER_TEST = ("print", "format", "open", "round", "join", "read_csv", "hasattr", "getattr")
_SHORTEST_COUNTED = 3
_LONGEST_LISTED = 20


def call_readings(given: Input, functions: Collection[str]) -> Iterator[Example]:
    """Yield the ways to read the input, the likeliest first. `functions` may be passed by name."""
    for filling in range(len(FILLINGS)):
        example = _reading(given, Literals(filling, functions))
        if example.value:
            yield example
        if not example.made_up:
            return


def _reading(given: Input, literals: Literals) -> Example:
    text = given.call.strip() if given.call is not None else given.code or ""
    program = Program.of_valid(text)
    tree = program.tree
    holes: list[ast.expr] = []
    values = []
    looped = _looped_over(tree) if given.code else {}
    # The ends of a range that feeds a function would only give more or fewer of the same values.
    ends = {part for node in looped for part in ast.iter_child_nodes(node)}
    for node in sorted({*looped, *_arguments(tree)} - ends, key=program.start):
        try:
            values.append(literals.read(looped.get(node, node), (len(holes),)))
        except NotLiteralError:
            continue
        holes.append(node)

    def write(value: Value) -> Input:
        patches = (
            Patch(program.start(node), program.end(node), literals.write(part, (index,)))
            for index, (node, part) in enumerate(zip(holes, value, strict=True))
        )
        written = Mutation("", 1, tuple(patches)).applied_to(text)
        return replace(given, call=written) if given.call is not None else replace(given, code=written)

    value = tuple(values)
    made_up = frozenset(literals.made_up)
    return Example(value, write, _sizes(value, made_up), made_up=made_up, keys=frozenset(literals.keys))


def _arguments(tree: ast.Module) -> Iterator[ast.expr]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and called_name(node) not in _NOT_UNDER_TEST:
            yield from (*node.args, *(keyword.value for keyword in node.keywords))
        elif isinstance(node, ast.Assign):
            yield node.value


def _looped_over(tree: ast.Module) -> dict[ast.expr, ast.expr]:
    """Return the short ranges whose numbers a loop passes to a function, each with a list of them."""
    passed = {node.id for node in _arguments(tree) if isinstance(node, ast.Name)}
    return {
        node.iter: listed
        for node in ast.walk(tree)
        if isinstance(node, ast.For | ast.comprehension) and getattr(node.target, "id", None) in passed
        if (listed := _listed(node.iter))
    }


def _listed(node: ast.expr) -> ast.expr | None:
    if isinstance(node, ast.Call) and called_name(node) == "range":
        with suppress(ValueError, TypeError, OverflowError):
            numbers = range(*map(ast.literal_eval, node.args))
            if 0 < len(numbers) <= _LONGEST_LISTED:
                # With one repeated, or counting 0, 1, 2 would be taken for a rule of the exercise.
                return ast.List([ast.Constant(number) for number in (*numbers, numbers[0])], ast.Load())
    return None


def _sizes(value: Value, made_up: Collection[Place]) -> tuple[Size, ...]:
    """Return the groups of equally long lists, each with the numbers that equal their length."""
    columns = columns_of(value)
    by_length: dict[int, list[Place]] = defaultdict(list)
    for column, values in columns.items():
        is_sized = isinstance(values[0], list) or (isinstance(values[0], str) and EACH not in column)
        if is_sized and column not in made_up and len(set(map(len, values))) == 1 and len(values[0]) > 1:
            by_length[len(values[0])].append(column)
    return tuple(
        Size(
            tuple(counted),
            tuple(
                (index,)
                for index, part in enumerate(value)
                if type(part) is int and part == length >= _SHORTEST_COUNTED
            ),
        )
        for length, counted in by_length.items()
    )
