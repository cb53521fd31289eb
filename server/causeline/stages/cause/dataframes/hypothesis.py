"""A possible explanation of a crash, with the repairs that would bear it out."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, replace

from causeline.core import Fact, Line, Mistake, Note, Span
from causeline.sandbox.trace import Event
from causeline.stages.cause.crash_context import CrashContext
from causeline.stages.cause.dataframes.edits import Repair
from causeline.stages.cause.dataframes.provenance import name_along, place_of
from causeline.stages.cause.dataframes.values import shape_facts

Step = tuple[Span, Note]


@dataclass(frozen=True)
class Hypothesis:
    """A mistake with repairs to try. If it `needs_proof`, one of them must first get past the crash."""

    mistake: Mistake
    repairs: tuple[Repair, ...] = ()
    needs_proof: bool = False


def hypothesis(
    mistake: Mistake,
    steps: Iterable[Step] = (),
    repairs: Iterable[Repair] = (),
    *,
    needs_proof: bool = False,
    is_guess: bool = False,
) -> Hypothesis:
    """Return a hypothesis with its steps, less those on the failing line, which the message itself covers."""
    earlier = tuple(each for each in steps if each[0].line != mistake.effect.line)
    is_guess = is_guess and mistake.cause.line != mistake.effect.line
    return Hypothesis(replace(mistake, steps=earlier, is_cause_a_guess=is_guess), tuple(repairs), needs_proof)


def step(context: CrashContext, node: ast.AST, key: str, /, **facts: Fact) -> Step:
    span = context.document.node_span(node)
    return span, Note(f"data.step.{key}", {"line": Line(span.line), "code": context.code(node), **facts})


def made(context: CrashContext, chain: list[Event]) -> Step:
    """Return the step that tells where the last value in a chain was made, and its shape."""
    origin = chain[-1]
    name = name_along(context, chain)
    return step(context, place_of(context.trace, origin), "made", name=name, **shape_facts(origin.value))


def histories(context: CrashContext, *chains: list[Event]) -> list[Step]:
    """Return the steps that tell where each chain's last and first values were made, in the run's order."""
    ends = {chain[-1]: chain for whole in chains for chain in (whole, context.trace.lineage(whole[0]))}
    told = [made(context, ends[end]) for end in sorted(ends, key=lambda each: each.moment)]
    return [each for index, each in enumerate(told) if each not in told[:index]]


def holds(context: CrashContext, event: Event) -> Note:
    return Note("data.holds", {"name": context.code(event.node), **shape_facts(event.value)})


def unless_here(context: CrashContext, node: ast.AST | None) -> ast.AST | None:
    """Return the node, or None if it is in the failing statement, where the failing operation is marked."""
    statement_of = context.scopes.statement_of
    return None if node is None or statement_of(node) is statement_of(context.node) else node


def said(context: CrashContext) -> str:
    return context.crash.message.strip().partition("\n")[0]
