"""Calls to try for the functions that a program defines and never calls."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from causeline.source.queries import is_name, is_unwritten, positional_parameters
from causeline.source.scopes import Scopes
from causeline.stages.run.rehearsal.guesses import Guesser, Style, kind_of
from causeline.stages.run.rehearsal.shape import Shape, Use
from causeline.stages.run.rehearsal.uses import Follower

_MOST_FUNCTIONS = 8


@dataclass(frozen=True)
class Uncalled:
    node: ast.FunctionDef
    shapes: list[Shape]
    """Of its parameters without a default."""
    touched: Mapping[ast.AST, Shape]

    def call(self, style: Style) -> str:
        guesser = Guesser(style)
        values = (
            "(lambda *values: values[0])" if Use.CALLED in s.uses else repr(guesser.value(s))
            for s in self.shapes
        )
        return f"{self.node.name}({', '.join(values)})"


def uncalled_functions(scopes: Scopes) -> list[Uncalled]:
    return list(islice(_inferable(scopes), _MOST_FUNCTIONS))


def _inferable(scopes: Scopes) -> Iterator[Uncalled]:
    for variable in scopes.module.variables.values():
        function = variable.bindings[-1]
        if not isinstance(function, ast.FunctionDef) or function.decorator_list or is_unwritten(function):
            continue
        is_called = any(function not in scopes.ancestors(read) for read in variable.reads)
        # One that works on the program's own variables or its input may need them prepared first.
        if is_called or function.args.kwonlyargs or _uses_shared_state(scopes, function):
            continue
        parameters = positional_parameters(function)
        required = parameters[: len(parameters) - len(function.args.defaults)] or parameters[:1]
        follower = Follower(scopes)
        shapes = [follower.shape_of(parameter, _annotated(parameter)) for parameter in required]
        is_opaque = any(
            part.uses & {Use.OPAQUE, Use.AS_OBJECT} for shape in shapes for part in shape.family()
        )
        if not is_opaque and (not shapes or any(kind_of(shape) for shape in shapes)):
            yield Uncalled(function, shapes, follower.touched)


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
