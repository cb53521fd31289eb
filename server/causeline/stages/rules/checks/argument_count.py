"""A call whose values don't match the parameters of the student's own function."""

import ast
from collections.abc import Iterator

from causeline.core import Line, Mistake
from causeline.source.inference.calls import ArgumentError
from causeline.source.program import Program
from causeline.source.queries import positional_parameters


def check(program: Program) -> Iterator[Mistake]:
    for visit in program.failures(ArgumentError):
        error = visit.error
        assert isinstance(error, ArgumentError) and isinstance(visit.node, ast.Call)
        function = error.function
        parameters = [parameter.arg for parameter in positional_parameters(function)]
        lacks_self = error.is_method and error.problem == "too-many" and parameters[:1] != ["self"]
        takes_none = error.problem == "too-many" and len(parameters) == error.is_method
        variant = "no-self" if lacks_self else "takes-none" if takes_none else error.problem
        if error.problem == "too-many" and function.args.kwonlyargs and not lacks_self:
            variant = "by-name"
        yield program.crash(
            "argument-count",
            visit,
            function if lacks_self else None,
            variant,
            function=program.code(visit.node.func),
            method=function.name,
            def_line=Line(function.lineno),
            parameters=", ".join(parameters[error.is_method :]),
            taken=len(parameters) - error.is_method,
            given=len(visit.node.args),
            name=error.name,
        )
