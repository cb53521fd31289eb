"""A run goes through a generator, a `map` or a file to its end, and then tries to go through it again."""

import ast
from collections.abc import Iterator

from causeline.core import Label, Line, Mistake
from causeline.source.program import Program
from causeline.source.queries import called, loops_around
from causeline.stages.rules.iterators import FILE_KINDS, MAKERS, second_readings
from causeline.stages.rules.runs import Runs

IS_GENERAL = True


def check_runs(program: Program, runs: Runs) -> Iterator[Mistake]:
    if "seek" in program.scopes.words:
        return
    makers = [value for target, value in _iterators(program) if _is_read_again(program, target)]
    if not (replay := runs.replay_reaching(makers)):
        return
    for _, first, second in second_readings(program, replay.trace, lambda e: replay.trace.lineage(e)[-1]):
        is_lesson = "[]" in program.document.lines[second.line - 1].partition("#")[2]
        if not is_lesson and isinstance(second.node, ast.Name):
            variant = "file" if second.value.kind in FILE_KINDS else ""
            facts = {"first_line": Line(first.line)}
            yield replay.shows(
                program.mistake(
                    "seen-used-up-iterator", Label.LOGIC_ERROR, second.node, None, variant, **facts
                )
            )
            return


def _is_read_again(program: Program, binding: ast.AST) -> bool:
    """Whether the variable is read twice, or by code that may run twice for the one binding."""
    scopes = program.scopes
    variable = scopes.variable.get(binding)
    reads = [
        read
        for read in (variable.reads if variable else ())
        if getattr(scopes.parent[read], "attr", "") not in ("close", "write")
    ]
    places = {
        (scopes.frame_of(node), *loops_around(scopes, scopes.statement_of(node)))
        for node in (binding, *reads)
    }
    return len(reads) > 1 or len(places) > 1


def _iterators(program: Program) -> Iterator[tuple[ast.AST, ast.expr]]:
    """Yield each target that is given an iterator, with the expression that makes it."""
    opened = program.scopes.opened_by
    makers = {*MAKERS, *(node.name for node in program.nodes(ast.FunctionDef) if opened[node].is_generator)}
    for node in program.nodes(ast.Assign, ast.withitem):
        match node:
            case ast.Assign([target], value) | ast.withitem(value, ast.Name() as target):
                if isinstance(value, ast.GeneratorExp) or called(value) in makers:
                    yield target, value
