"""Reading the values in a test's `call` or `code`."""

import ast
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace

from causeline.cause.trials.change import Change, Patch, Program, called_name
from causeline.generation.example import EACH, Example, Input, Place, Size, Value, columns_of
from causeline.generation.literals import FILLINGS, Literals, NotLiteralError

_NOT_UNDER_TEST = ("print", "format", "open", "round", "join", "read_csv", "hasattr", "getattr")
_SHORTEST_COUNTED = 3


def call_readings(given: Input, functions: Collection[str]) -> Iterator[Example]:
    """The likeliest first. `functions` may be passed by name."""
    for filling in range(len(FILLINGS)):
        example = _reading(given, Literals(filling, functions))
        if example.value:
            yield example
        if not example.made_up:
            return


def _reading(given: Input, literals: Literals) -> Example:
    text = given.call.strip() if given.call is not None else given.code or ""
    tree = ast.parse(text)
    program = Program(text, tree)
    holes: list[ast.expr] = []
    values = []
    for node in sorted(_arguments(tree), key=program.start):
        try:
            values.append(literals.read(node, (len(holes),)))
        except NotLiteralError:
            continue
        holes.append(node)

    def write(value: Value) -> Input:
        patches = (
            Patch(program.start(node), program.end(node), literals.write(part, (index,)))
            for index, (node, part) in enumerate(zip(holes, value, strict=True))
        )
        written = Change("", 1, tuple(patches)).applied_to(text)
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


def _sizes(value: Value, made_up: Collection[Place]) -> tuple[Size, ...]:
    """Lists of one length keep one length, and a number that equals it goes on counting them."""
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
