"""Finds what has to be guessed: the input that a program reads, and the arguments of uncalled functions."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from causeline.source.queries import calls_of, is_name, is_unwritten, only_value, positional_parameters
from causeline.source.scopes import Scopes
from causeline.stages.run.rehearsal.guesses import Guesser, Style, kind_of
from causeline.stages.run.rehearsal.shape import Shape, Use
from causeline.stages.run.rehearsal.uses import UseTracker
from causeline.stages.run.rehearsal.windows import window_sites

# Each site may be followed through the whole program. Any more count as unforeseen, which excuses a crash.
_MOST_SITES = 200


@dataclass(frozen=True)
class Sites:
    shapes: Mapping[int, list[Shape]]
    """The shapes by line, left to right. A one-line function that reads counts at the lines that call it."""
    tainted: Mapping[ast.AST, Shape]


def find_sites(scopes: Scopes) -> Sites:
    shapes: dict[int, list[Shape]] = defaultdict(list)
    tainted: dict[ast.AST, Shape] = {}
    for node, reading, call in islice(_places(scopes), _MOST_SITES):
        tracker = UseTracker(scopes, only_call=call)
        shape = tracker.shape_of(node, Shape(uses={Use.ALL_LINES}) if reading != "line" else None)
        if reading == "lines":
            shape.separator = "\n"
        shapes[(call or node).lineno].append(shape)
        tainted |= tracker.tainted
    tracker = UseTracker(scopes)
    for node, shape in islice(window_sites(tracker), _MOST_SITES):
        shapes[node.lineno].append(shape)
    return Sites(dict(shapes), tainted | tracker.tainted)


def _places(scopes: Scopes) -> Iterator[tuple[ast.expr, str, ast.Call | None]]:
    """Yield each node that reads, how much it reads, and the call of its wrapper function if it has one."""
    for node in scopes.placed:
        if isinstance(node, ast.expr) and (reading := _reading(scopes, node)):
            calls: list[ast.Call | None] = [*_reader_calls(scopes, node)]
            yield from ((node, reading, call) for call in calls or [None])


def _reading(scopes: Scopes, node: ast.expr) -> str | None:
    """Return "line", "text" or "lines" for a node that reads one line, all the text or all the lines."""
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
    """Return the outermost calls of the one-line functions that wrap a reading node."""
    function = scopes.frame_of(node)
    is_one_return = isinstance(function, ast.FunctionDef) and list(map(type, function.body)) == [ast.Return]
    only_reads = is_one_return or isinstance(function, ast.Lambda)
    calls = calls_of(scopes, function) if only_reads and depth < 3 else []
    return [outer for call in calls for outer in _reader_calls(scopes, call, depth + 1) or [call]]


@dataclass(frozen=True)
class Callee:
    """A function that a rehearsal may call."""

    node: ast.FunctionDef
    parameters: list[ast.arg]
    """Those without a default, or the first one if all have defaults."""
    shapes: list[Shape]
    tainted: Mapping[ast.AST, Shape]
    is_called: bool
    """Whether the program calls it too."""

    @property
    def can_be_guessed(self) -> bool:
        """Whether its code shows what arguments it takes."""
        parts = (part for shape in self.shapes for part in shape.flatten())
        is_opaque = any(part.uses & {Use.OPAQUE, Use.AS_OBJECT} for part in parts)
        return not is_opaque and (not self.shapes or any(map(kind_of, self.shapes)))

    def holds(self, line: int) -> bool:
        return self.node.lineno <= line <= (self.node.end_lineno or 0)

    def call(self, style: Style) -> str:
        """Return the code of a call with guessed arguments."""
        guesser = Guesser(style)
        values = (
            "(lambda *values: values[0])" if Use.CALLED in s.uses else repr(guesser.value(s))
            for s in self.shapes
        )
        return f"{self.node.name}({', '.join(values)})"


def callees(scopes: Scopes) -> Iterator[Callee]:
    """Yield the top-level functions that need nothing but their arguments."""
    for variable in scopes.module.variables.values():
        function = variable.bindings[-1]
        if not isinstance(function, ast.FunctionDef) or function.decorator_list or is_unwritten(function):
            continue
        # A function that uses global variables or input may need them prepared first.
        if function.args.kwonlyargs or _uses_shared_state(scopes, function):
            continue
        is_called = any(function not in scopes.ancestors(read) for read in variable.reads)
        parameters = positional_parameters(function)
        required = parameters[: len(parameters) - len(function.args.defaults)] or parameters[:1]
        tracker = UseTracker(scopes)
        shapes = [tracker.shape_of(parameter, _annotated(parameter)) for parameter in required]
        yield Callee(function, required, shapes, tracker.tainted, is_called)


def _uses_shared_state(scopes: Scopes, function: ast.FunctionDef) -> bool:
    variables = (scopes.variable.get(node) for node in ast.walk(function) if isinstance(node, ast.Name))
    reads_input = any(
        is_name(node, "input") or getattr(node, "attr", "") == "stdin" for node in ast.walk(function)
    )
    return reads_input or any(
        variable.scope is scopes.module and isinstance(variable.bindings[0], ast.Name)
        for variable in filter(None, variables)
    )


def _annotated(parameter: ast.arg) -> Shape:
    """Return the shape that a parameter's annotation implies. An unfamiliar annotation makes it opaque."""
    annotation = parameter.annotation
    name = getattr(
        annotation.value if isinstance(annotation, ast.Subscript) else annotation, "id", ""
    ).lower()
    uses = {
        "int": Use.WHOLE_NUMBER,
        "float": Use.ARITHMETIC,
        "str": Use.AS_TEXT,
        "list": Use.AS_LIST,
        "dict": Use.AS_DICT,
    }
    return Shape(uses={uses.get(name, Use.OPAQUE)} if annotation else set())
