"""A possible explanation of a crash, with the repairs that would bear it out."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, replace

from causeline.cause.data.edits import Repair
from causeline.cause.data.trails import name_along, place_of
from causeline.cause.data.values import shape_facts
from causeline.cause.scene import Scene
from causeline.cause.trace import Event
from causeline.document import Span
from causeline.mistake import Fact, Mistake, Note

Step = tuple[Span, Note]


@dataclass(frozen=True)
class Lead:
    """One that `needs_proof` is believed only once one of its repairs has got past the crash."""

    mistake: Mistake
    repairs: tuple[Repair, ...] = ()
    needs_proof: bool = False


def lead(
    mistake: Mistake,
    steps: Iterable[Step] = (),
    repairs: Iterable[Repair] = (),
    *,
    needs_proof: bool = False,
    is_guess: bool = False,
) -> Lead:
    """Steps on the failing line itself are left out, as the story tells of that line."""
    earlier = tuple(each for each in steps if each[0].line != mistake.effect.line)
    is_guess = is_guess and mistake.cause.line != mistake.effect.line
    return Lead(replace(mistake, steps=earlier, is_cause_a_guess=is_guess), tuple(repairs), needs_proof)


def step(scene: Scene, node: ast.AST, key: str, /, **facts: Fact) -> Step:
    span = scene.document.node_span(node)
    return span, Note(f"data.step.{key}", {"line": span.line, "code": scene.code(node), **facts})


def made(scene: Scene, chain: list[Event]) -> Step:
    """Where the value that a trail ends in was made, and its shape."""
    origin = chain[-1]
    name = name_along(scene, chain)
    return step(scene, place_of(scene.trace, origin), "made", name=name, **shape_facts(origin.value))


def histories(scene: Scene, *chains: list[Event]) -> list[Step]:
    """For each trail, where it ends, and where the value that it starts from was made. In the run's order."""
    ends = {chain[-1]: chain for whole in chains for chain in (whole, scene.trace.lineage(whole[0]))}
    told = [made(scene, ends[end]) for end in sorted(ends, key=lambda each: each.moment)]
    return [each for index, each in enumerate(told) if each not in told[:index]]


def holds(scene: Scene, event: Event) -> Note:
    return Note("data.holds", {"name": scene.code(event.node), **shape_facts(event.value)})


def unless_here(scene: Scene, node: ast.AST | None) -> ast.AST | None:
    """Within the failing statement, the failing operation stays the place to mark."""
    statement_of = scene.scopes.statement_of
    return None if node is None or statement_of(node) is statement_of(scene.node) else node


def said(scene: Scene) -> str:
    return scene.crash.message.strip().partition("\n")[0]
