"""A line of a file, which still ends with its newline, is compared with a text that has none."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from causeline.core import Certainty, Label, Mistake
from causeline.source.inference.comparisons import Side
from causeline.source.inference.values import Origin, Trait, Value
from causeline.source.program import Program
from causeline.source.queries import called_method, loops_around, start_of


def check(program: Program) -> Iterator[Mistake]:
    for comparison in program.flow.comparisons:
        line, other = comparison.subject, comparison.other
        if comparison.is_partial and called_method(comparison.test) != "endswith":
            continue
        if not (mark := line.marked(Trait.LINE)) or not other.values:
            continue
        is_sure = all(_lacks_a_newline(value) for value in other.values)
        if not is_sure and not _is_a_plain_parameter(program, other):
            continue
        # An empty text is how `readline` tells the end of the file.
        is_one_line = called_method(mark.node) == "readline"
        if is_one_line and any(value.constant == "" for value in other.values):
            continue
        facts = {"line": program.code(line.node), "other": program.code(other.node)}
        mistake = program.mistake(
            "line-keeps-newline",
            Label.LOGIC_ERROR,
            comparison.test,
            None,
            "list" if line.are_items else "",
            **facts,
        )
        # A file's only line often has no newline.
        may_be_the_last = is_one_line and not _has_more_lines(program, mark.node)
        yield replace(mistake, certainty=Certainty.POSSIBLE) if may_be_the_last else mistake


def _has_more_lines(program: Program, reading: ast.AST) -> bool:
    """Whether the code shows that a newline follows: it reads on, or writes such lines itself."""
    calls = list(program.nodes(ast.Call))
    reads_on = any(
        called_method(call).startswith("read") and start_of(call) > start_of(reading) for call in calls
    )
    writes = any(called_method(call) == "write" and "\\n" in program.code(call) for call in calls)
    return reads_on or writes or bool(loops_around(program.scopes, reading))


def _lacks_a_newline(value: Value) -> bool:
    if isinstance(value.constant, str):
        return not value.constant.endswith("\n")
    if isinstance(value.source, ast.Constant) and value.kind is str:
        return "\n" not in str(value.source.value)
    return value.origin is Origin.TYPED_IN


def _is_a_plain_parameter(program: Program, side: Side) -> bool:
    """Whether it is a parameter of which nothing is known. Hardly a caller would add the newline."""
    variable = program.scopes.variable.get(side.node)
    is_parameter = variable is not None and all(isinstance(each, ast.arg) for each in variable.bindings)
    return is_parameter and all(value.kind is None and not value.marks for value in side.values)
