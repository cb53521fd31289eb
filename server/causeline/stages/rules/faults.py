"""Reporting a crash inside a library that was foreseen."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import replace

from causeline.core import Fact, Line, Mistake, Note, Span
from causeline.source.inference.faults import Fault
from causeline.source.inference.visits import Visit
from causeline.source.program import Program
from causeline.source.queries import line_of


def facts_of(program: Program, fault: Fault) -> dict[str, Fact]:
    return {
        name: program.code(fact) if isinstance(fact, ast.AST) else fact for name, fact in fault.facts.items()
    }


def mistakes_of(program: Program, visits: Iterable[Visit]) -> Iterator[Mistake]:
    """Yield a mistake for each visit's fault, but only the first for each subject."""
    subjects = set()
    for visit in visits:
        fault = visit.error
        assert isinstance(fault, Fault)
        if visit.is_caught or (fault.subject is not None and fault.subject in subjects):
            continue
        subjects.add(fault.subject)
        facts = facts_of(program, fault)
        mistake = program.crash(fault.rule, visit, fault.cause, fault.variant, **facts)
        steps: tuple[tuple[Span, Note], ...] = ()
        if fault.cause and fault.step:
            told = {**facts, "line": Line(line_of(fault.cause)), "code": program.code(fault.cause)}
            steps = ((mistake.cause, Note(f"data.step.{fault.step}", told)),)
        yield replace(mistake, facts={**mistake.facts, "exception": fault.exception}, steps=steps)
