"""The places where a program reads input, each with the shape that it expects there."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from causeline.source.queries import calls_of, only_value
from causeline.source.scopes import Scopes
from causeline.stages.run.rehearsal.shape import Shape, Use
from causeline.stages.run.rehearsal.uses import Follower

# Each may be followed through the whole program. Later ones count as unforeseen, which excuses a crash.
_MOST_SITES = 200


@dataclass(frozen=True)
class Sites:
    shapes: Mapping[int, list[Shape]]
    """By line, from left to right. A small function that only reads counts at the lines that call it."""
    touched: Mapping[ast.AST, Shape]


def find_sites(scopes: Scopes) -> Sites:
    shapes: dict[int, list[Shape]] = defaultdict(list)
    touched: dict[ast.AST, Shape] = {}
    for node, reading, call in islice(_places(scopes), _MOST_SITES):
        follower = Follower(scopes, only_call=call)
        shape = follower.shape_of(node, Shape(uses={Use.ALL_LINES}) if reading != "line" else None)
        if reading == "lines":
            shape.separator = "\n"
        shapes[(call or node).lineno].append(shape)
        touched |= follower.touched
    return Sites(dict(shapes), touched)


def _places(scopes: Scopes) -> Iterator[tuple[ast.expr, str, ast.Call | None]]:
    for node in scopes.placed:
        if isinstance(node, ast.expr) and (reading := _reading(scopes, node)):
            calls: list[ast.Call | None] = [*_reader_calls(scopes, node)]
            yield from ((node, reading, call) for call in calls or [None])


def _reading(scopes: Scopes, node: ast.expr) -> str | None:
    """Whether the node reads one line, all the text, or all the lines."""
    if isinstance(node, ast.Call):
        match only_value(scopes, node.func) or node.func:
            case ast.Name(id="input") as name if name not in scopes.variable or _is_input_alias(scopes, name):
                return "line"
            case ast.Attribute(stream, "readline" | "read" | "readlines" as method) if _is_stdin(stream):
                return {"readline": "line", "read": "text", "readlines": "lines"}[method]
    parent = scopes.parent[node]
    is_consumed = isinstance(parent, ast.For | ast.comprehension | ast.Call | ast.Starred)
    return "lines" if _is_stdin(node) and is_consumed else None


def _is_input_alias(scopes: Scopes, name: ast.Name) -> bool:
    return not isinstance(scopes.variable[name].bindings[0], ast.FunctionDef) and not only_value(scopes, name)


def _is_stdin(node: ast.expr) -> bool:
    match node:
        case ast.Attribute(inner, "buffer"):
            return _is_stdin(inner)
        case (
            ast.Name(id="stdin")
            | ast.Attribute(attr="stdin")
            | ast.Call(ast.Name(id="open"), [ast.Constant(0)])
        ):
            return True
    return False


def _reader_calls(scopes: Scopes, node: ast.expr, depth: int = 0) -> list[ast.Call]:
    function = scopes.frame_of(node)
    only_reads = isinstance(function, ast.Lambda) or (
        isinstance(function, ast.FunctionDef)
        and len(function.body) == 1
        and isinstance(function.body[0], ast.Return)
    )
    calls = calls_of(scopes, function) if only_reads and depth < 3 else []
    return [outer for call in calls for outer in _reader_calls(scopes, call, depth + 1) or [call]]
