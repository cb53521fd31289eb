"""The clues by which the model weighs a crash on guessed input: how the other tries went, and what failed."""

import ast
import re
from collections.abc import Iterator, Sequence
from math import log1p

from causeline.core.spelling import near_word
from causeline.source.external_names import METHOD_NAMES
from causeline.source.queries import is_call_of, loops_around
from causeline.stages.run.classics.naming import words_in
from causeline.stages.run.classics.recognising import Reading
from causeline.stages.run.failure import ENDLESS
from causeline.stages.run.rehearsal.case import Case
from causeline.stages.run.rehearsal.inputs import Callee
from causeline.stages.run.rehearsal.tries import Edge, Source, Try

_OWN_WORDS = re.compile(r"'(?!(?:NoneType|int|float|str|list|dict|tuple|function)')[^']*'|\d+|^\w+\(\)")
_MOST_WORDS = 7
_SMALL = ("0", "1", "2", "-1", "[]", "''", "{}", "None", "False")


def clues_of(case: Case, witness: Try, tries: Sequence[Try]) -> dict[str, float]:
    """Return the clues for the crash that `witness` shows. `tries` are all of its program or function."""
    facts = [f"witness {witness.source}", f"witness {witness.edge}", *_of_the_crash(case)]
    facts += [f"witness {witness.source}, {witness.edge}", f"{case.crash.exception} on {witness.edge}"]
    facts += [f"{case.crash.exception} on {witness.source}", f"fault {witness.fault.name}"]
    clues = dict.fromkeys(facts, 1.0)
    ordinary = [each for each in tries if each.edge is Edge.NONE]
    groups = {
        "all": tries,
        "ordinary": ordinary,
        "its kinds": [each for each in ordinary if each.kinds == witness.kinds],
        "other kinds": [each for each in ordinary if each.kinds != witness.kinds],
        **{f"from {source}": [each for each in tries if each.source is source] for source in Source},
        **{
            f"at {edge}": [each for each in tries if each.edge is edge and _is_akin(each, witness)]
            for edge in Edge
            if edge is not Edge.NONE
        },
    }
    for name, group in groups.items():
        clues |= {f"{name}: {what}": degree for what, degree in _outcomes(witness, group).items()}
    furthest = max(len(each.run.outcome.seen.lines) for each in tries)
    clues["share of the lines reached"] = len(witness.run.outcome.seen.lines) / max(furthest, 1)
    first = next((each for each in sorted(tries, key=lambda each: each.rank) if each.place), witness)
    clues["is the first crash"] = first.place == witness.place
    clues["other crashes"] = log1p(len({each.place for each in tries if each.place}) - 1)
    return clues


def clues_of_function(callee: Callee, readings: Sequence[Reading], witness: Try) -> dict[str, float]:
    """Return the clues to whether a function is meant to take the witness's arguments."""
    function, nodes = callee.node, list(ast.walk(callee.node))
    compared = (side for node in nodes if isinstance(node, ast.Compare) for side in node.comparators)
    returned = (node.value for node in nodes if isinstance(node, ast.Return) and node.value)
    traits = {f"compares with {text}" for text in map(ast.unparse, compared) if text in _SMALL}
    traits |= {f"returns {text}" for text in map(ast.unparse, returned) if text in _SMALL}
    traits |= {f"is named {word}" for word in words_in(function.name)}
    traits |= {f"is {'surely' if each.is_sure else 'maybe'} an exercise" for each in readings}
    traits.add("recurses" if any(is_call_of(node, function.name) for node in nodes) else "doesn't recurse")
    traits.add("is called" if callee.is_called else "is guessable" if callee.can_be_guessed else "is opaque")
    return dict.fromkeys((*traits, *(f"{witness.edge}, {trait}" for trait in traits)), 1.0)


def _is_akin(one: Try, other: Try) -> bool:
    return one.source is other.source or one.kinds == other.kinds


def _outcomes(witness: Try, group: Sequence[Try]) -> dict[str, float]:
    if not group:
        return {}
    line = witness.run.line
    alike = sum(each.place == witness.place for each in group)
    passing = sum(each.gets_past(line) for each in group)
    finished = sum(each.has_finished for each in group)
    return {
        "tried": 1,
        "crash alike": alike > 0,
        "count alike": log1p(alike) / 2,
        "share alike": alike / len(group),
        "share past": passing / len(group),
        "none past": alike > 0 and not passing,
        "share finished": finished / len(group),
        "none finished": not finished,
        "share endless": sum(each.run.outcome.ending in ENDLESS for each in group) / len(group),
    }


def _of_the_crash(case: Case) -> Iterator[str]:
    crash, scopes, guessed = case.crash, case.scopes, case.guessed
    said = "" if case.is_a("KeyError") else _OWN_WORDS.sub("_", crash.message)
    yield f"{crash.exception}: {' '.join(said.split()[:_MOST_WORDS])}"
    yield f"exception {crash.exception}"
    yield f"raised in {crash.raised_in}"
    yield f"fails at {type(case.node).__name__}"
    yield f"fails in {type(scopes.statement_of(case.node)).__name__}"
    yield "in a call" if case.run.job.call else "in a script"
    yield f"inputs {min(len(guessed.inputs), 4)}"
    yield from {f"input {use.name}" for shape in guessed.shapes for use in shape.uses}
    used = filter(None, map(guessed.tainted.get, case.parts()))
    yield from {f"operand {use.name}" for shape in used for use in shape.uses}
    yield from {f"inside {type(loop).__name__}" for loop in loops_around(scopes, case.node)}
    is_recursive = any(each.repeats > 1 for each in crash.frames) or len(crash.frames) > len(
        {each.function for each in crash.frames}
    )
    facts = {
        "in a recursion": is_recursive,
        "inside If": any(scopes.enclosing(case.node, ast.If)),
        "about None": "NoneType" in crash.message,
        "about a function": "function" in crash.message or "callable" in crash.message,
        "kinds are guessed": case.are_kinds_guessed,
        f"{crash.exception} with guessed kinds": case.are_kinds_guessed,
        "works on a guess": case.uses_a_guess,
        f"{crash.exception} on a guessed value": case.uses_a_guess,
    }
    if isinstance(case.node, ast.Subscript):
        facts["guessed collection"] = guessed.is_tainted(case.node.value)
        facts["guessed position"] = guessed.is_tainted(case.node.slice)
        facts[f"position is {type(case.node.slice).__name__}"] = True
    if isinstance(case.node, ast.Attribute) and case.node.attr not in METHOD_NAMES:
        facts["unknown attribute"] = True
        facts["nearly a method"] = bool(near_word(case.node.attr, METHOD_NAMES))
    yield from (name for name, holds in facts.items() if holds)
