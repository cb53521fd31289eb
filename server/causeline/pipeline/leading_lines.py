"""For a place in another file, the line of the checked file that leads there."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from causeline.core import Mistake
from causeline.source.program import Program
from causeline.source.queries import line_of
from causeline.source.scopes import Function


def with_leading_lines(mistake: Mistake, program: Program) -> Mistake:
    """Return the mistake with a line of the checked file for each of its places in another."""
    document = program.document
    stack = [place.line for place in (*mistake.calls, mistake.effect)]
    lines = {mistake.cause.line, *stack, *(place.line for place, _ in mistake.steps)}
    if not any(map(document.is_elsewhere, lines)):
        return mistake
    # A test in another file leads into this one, so nothing here leads to it.
    near = [line for line in (mistake.cause.line, *stack) if not document.is_elsewhere(line)][-1:]
    leading = {}
    for line in filter(document.is_elsewhere, lines):
        uses = [] if line in stack and near else _uses(program, line)
        ways = (*(each for each in near if each in uses), *uses, *near, *_imports(program, line), 1)
        leading[line] = ways[0]
    return replace(mistake, leading_lines=leading)


def _uses(program: Program, line: int) -> list[int]:
    """Return the checked file's lines that use what is defined on a line, by the fewest steps."""
    seen, lines = {line}, [line]
    while lines:
        lines = sorted({use for each in lines for use in _direct_uses(program, each)} - seen)
        if own := [each for each in lines if not program.document.is_elsewhere(each)]:
            return own
        seen.update(lines)
    return []


def _direct_uses(program: Program, line: int) -> Iterator[int]:
    scopes = program.scopes
    for node in program.nodes_on.get(line, [])[:1]:
        around = [
            each for each in (node, *scopes.ancestors(node)) if isinstance(each, Function | ast.ClassDef)
        ]
        if len(around) > 1 and isinstance(around[-1], ast.ClassDef) and not around[-2].name.startswith("__"):
            yield from (each.lineno for each in program.nodes(ast.Attribute) if each.attr == around[-2].name)
            continue
        variables = (
            [scopes.variable[around[-1]]] if around else scopes.bound_within(scopes.statement_of(node))
        )
        yield from (read.lineno for variable in variables for read in variable.reads)


def _imports(program: Program, line: int) -> Iterator[int]:
    """Yield the checked file's imports of a line's file, and then those of any other."""
    part, own = program.document.part_at(line), program.document.parts[0]
    names = sorted(own.imports, key=lambda each: not part or each[1] != part.path)
    statements: list[ast.AST] = [*program.nodes(ast.Import, ast.ImportFrom)]
    for name, _ in names:
        word = name.rpartition(".")[2]
        found = (each for each in statements if line_of(each) in own.lines)
        yield from (
            line_of(each)
            for each in found
            if word in program.code(each).replace(".", " ").replace(",", " ").split()
        )
