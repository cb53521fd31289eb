"""Probes: calls of a function with arguments of every plain kind, and at the edges of each.

Many of these are unfair to the function, so a crash among them is only evidence for the model to weigh.
"""

import ast
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from causeline.sandbox import Batch, Ending, Job, Run, Session, Watch
from causeline.source.queries import calls_of
from causeline.source.scopes import Scopes
from causeline.stages.run.classics.naming import words_in
from causeline.stages.run.classics.recognising import Reading
from causeline.stages.run.rehearsal.blame import fault_in
from causeline.stages.run.rehearsal.case import Guessed
from causeline.stages.run.rehearsal.guesses import kind_of
from causeline.stages.run.rehearsal.inputs import Callee
from causeline.stages.run.rehearsal.shape import Use
from causeline.stages.run.rehearsal.tries import Edge, Source, Try

Arguments = tuple[Any, ...]

# Enough lines for a recursion to reach Python's limit.
_STEPS = 12_000
_MOST_ENDLESS = 3
_MOST_READINGS = 2
_MOST_OWN_CALLS = 2
_MOST_VARIED = 2
_LONGEST_CALL = 200
_FUNCTION = "(lambda *values: values[0])"
# A value of each kind, and one of its items.
_SAMPLES: dict[str, tuple[Any, Any]] = {
    "numbers": ([4, 9, 2, 7], 2),
    "int": (3, 2),
    "str": ("tomato", "m"),
    "dict": ({"tea": 4, "rice": 9}, "rice"),
    "texts": (["tea", "jam", "rice"], "jam"),
    "rows": ([[4, 9], [2, 7]], 1),
}
_WORDS_FOR_KINDS = {
    "numbers": "list lst l li lis arr array items xs nums numbers values seq sequence",
    "int": "n m k num number count size index pos position age year radius",
    "str": "s str string text word sentence name phrase line letter char",
    "dict": "d dic dict dictionary keys",
    "texts": "words names strings lines",
    "rows": "matrix grid rows pairs",
}
_KIND_BY_WORD = {word: kind for kind, words in _WORDS_FOR_KINDS.items() for word in words.split()}


@dataclass(frozen=True)
class _Call:
    arguments: Arguments
    source: Source
    edge: Edge = Edge.NONE


def probe(
    session: Session, callee: Callee, guessed: Guessed, readings: Sequence[Reading], guesses: Sequence[Try]
) -> list[Try]:
    """Call a function with each kind of argument, and then with variations of the kinds that suit it best.

    In the session's job, the top level finishes. `guesses` are the calls that the rehearsal has made already.
    """
    made = {each.run.job.call: each for each in guesses}

    def tried(calls: Iterable[_Call]) -> None:
        codes: dict[str, _Call] = {}
        for call in calls:
            codes.setdefault(_code(callee, call.arguments), call)
        new = {code: call for code, call in codes.items() if code not in made and len(code) < _LONGEST_CALL}
        runs = run_together(session, [replace(session.job, call=code) for code in new])
        for (code, call), run in zip(new.items(), runs, strict=True):
            if run:
                kinds = tuple(map(_kind, call.arguments))
                made[code] = Try(run, fault_in(run, guessed), call.source, call.edge, kinds)

    own = [
        _Call(each, Source.OWN_CALL)
        for each in islice(_own_calls(guessed.flow.scopes, callee), _MOST_OWN_CALLS)
    ]
    tried(own if callee.is_called else [*_of_exercises(readings), *_of_each_kind(callee)])
    seeds: dict[tuple[str, ...], Try] = {}
    for each in sorted(made.values(), key=_promise):
        if each.edge is Edge.NONE:
            seeds.setdefault(each.kinds, each)
    varied = [each for at, each in enumerate(seeds.values()) if not at or each.has_finished][:_MOST_VARIED]
    tried(
        _Call(arguments, Source.NAMES if seed.source is Source.EXERCISE else seed.source, edge)
        for seed in varied
        for edge, arguments in _variations(arguments_in(seed.run.job.call or ""))
    )
    return list(made.values())[len({each.run.job.call for each in guesses}) :]


def run_together(session: Session, jobs: Sequence[Job]) -> list[Run | None]:
    """Return the runs of short watched jobs, which share a process. One that tells nothing is None."""
    if not jobs:
        return []
    short = [replace(job, watch=replace(job.watch or Watch(), steps=_STEPS)) for job in jobs]
    [outcomes] = session.run_batch(Batch([jobs[0].source], short, _MOST_ENDLESS))
    runs = (Run(job, outcome) for job, outcome in zip(jobs, outcomes, strict=True))
    return [None if run.outcome.ending in (Ending.LOST, Ending.BLOCKED) else run for run in runs]


def arguments_in(call: str | ast.expr) -> Arguments:
    """Return a call's arguments, or none unless they are all literals."""
    with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        node = ast.parse(call, mode="eval").body if isinstance(call, str) else call
        if isinstance(node, ast.Call) and not node.keywords:
            return tuple(map(ast.literal_eval, node.args))
    return ()


def kinds_in(call: str) -> tuple[str, ...]:
    return tuple(map(_kind, arguments_in(call)))


def _kind(value: object) -> str:
    if not isinstance(value, list | tuple):
        return type(value).__name__
    first = next(iter(value), 0)
    return "texts" if isinstance(first, str) else "numbers" if isinstance(first, int | float) else "rows"


def _code(callee: Callee, arguments: Arguments) -> str:
    takes_one = {at for at, shape in enumerate(callee.shapes) if Use.CALLED in shape.uses}
    texts = (_FUNCTION if at in takes_one and at else repr(each) for at, each in enumerate(arguments))
    return f"{callee.node.name}({', '.join(texts)})"


def _promise(tried: Try) -> tuple[bool, bool, bool, int]:
    """Return the key by which the calls that most likely have the right kinds are sorted first."""
    is_told = tried.source in (Source.EXERCISE, Source.OWN_CALL)
    lines = len(tried.run.outcome.seen.lines)
    return not is_told, tried.source is not Source.NAMES, not tried.has_finished, -lines


def _own_calls(scopes: Scopes, callee: Callee) -> Iterator[Arguments]:
    outside = (each for each in calls_of(scopes, callee.node) if not callee.holds(each.lineno))
    return filter(None, map(arguments_in, outside))


def _of_exercises(readings: Sequence[Reading]) -> Iterator[_Call]:
    for reading in readings[:_MOST_READINGS]:
        every = reading.exercise.argument_lists(reading.form)
        middle = len(every) // 2
        for arguments in (every[middle], *every[:2], *every[-2:]):
            yield _Call(arguments, Source.EXERCISE, _edge_of(arguments))


def _edge_of(arguments: Arguments) -> Edge:
    sizes = [len(each) for each in arguments if isinstance(each, str | list | dict)]
    if sizes:
        return {0: Edge.EMPTY, 1: Edge.ONE}.get(max(sizes), Edge.NONE)
    least = min((each for each in arguments if isinstance(each, int | float)), default=2)
    return Edge.NEGATIVE if least < 0 else {0: Edge.ZERO, 1: Edge.ONE}.get(int(least), Edge.NONE)


def _of_each_kind(callee: Callee) -> Iterator[_Call]:
    """Yield a call for each kind of the main argument, which is the first that the code takes apart."""
    used = [kind_of(shape) for shape in callee.shapes]
    named = [_kind_named(each.arg) for each in callee.parameters]
    if not used:
        return
    main = next((at for at, kind in enumerate(used) if kind in (list, str, dict)), 0)
    wanted = named[main] or _kind_named(callee.node.name)
    for kind in sorted(_SAMPLES, key=lambda kind: kind != wanted):
        whole, item = _SAMPLES[kind]
        arguments = []
        for at, (use, name) in enumerate(zip(used, named, strict=True)):
            if at == main or (use in (list, dict) and kind != "int"):
                arguments.append(whole)
            elif use is int or name == "int":
                arguments.append(_SAMPLES["int"][1])
            else:
                arguments.append(item if name in (None, "str") else _SAMPLES[name or ""][0])
        yield _Call(tuple(arguments), Source.NAMES if kind == wanted else Source.ANY_KIND)


def _kind_named(name: str) -> str | None:
    """Return the kind of value that a name suggests."""
    plain = name.casefold().rstrip("0123456789").split("_")
    return next(filter(None, map(_KIND_BY_WORD.get, [*reversed(plain), *words_in(name)])), None)


def _variations(arguments: Arguments) -> Iterator[tuple[Edge, Arguments]]:
    """Yield the arguments with one of them changed at a time."""
    sizes = [len(each) if isinstance(each, str | list | tuple | dict) else 0 for each in arguments]
    for at, value in enumerate(arguments[:3]):
        is_sought = sizes[at] < max(sizes) and sizes[at] <= 3 and isinstance(value, int | str)
        for edge, other in _others(value, is_sought):
            yield edge, (*arguments[:at], other, *arguments[at + 1 :])


def _others(value: object, is_sought: bool) -> list[tuple[Edge, object]]:
    match value:
        case str() if is_sought:
            return [(Edge.ABSENT, "q" * len(value))]
        case int() if is_sought:
            return [(Edge.ABSENT, 50), (Edge.ZERO, 0)]
        case int() | float() if not isinstance(value, bool):
            return [(Edge.NONE, 6), (Edge.ONE, 1), (Edge.ZERO, 0), (Edge.NEGATIVE, -1)]
        case dict():
            return [(Edge.ONE, dict(islice(value.items(), 1))), (Edge.EMPTY, {})]
        case str() | list() | tuple():
            longer = value + value[:1]  # type: ignore[operator]
            ordinary = [(Edge.NONE, value[::-1]), (Edge.NONE, longer)]
            return [*ordinary, (Edge.ONE, value[:1]), (Edge.EMPTY, value[:0])]
    return []
