"""Classic exercises: a function called `is_prime` says what it should do, even where there are no tests.

`recognising` finds the functions that may be an exercise of the `bank`, `calling` runs them on its inputs,
and `fitting` picks the convention that their answers are nearest to. Only the student's code runs in the
sandbox, and of the bank's only the answers leave this package.
"""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from causeline.core import Certainty
from causeline.sandbox import Ending, Job, Run, Session, Watch
from causeline.source.program import Program
from causeline.source.queries import positional_parameters
from causeline.stages.run.classics.answers import Case, ClassicCheck
from causeline.stages.run.classics.calling import Result, calling_code, results_in
from causeline.stages.run.classics.fitting import Fit, fits_of
from causeline.stages.run.classics.own_tests import is_tested
from causeline.stages.run.classics.recognising import (
    Reading,
    can_be_judged,
    has_a_comment,
    recognised,
    with_helpers,
)
from causeline.stages.run.failure import ENDLESS, Failure

_MOST_FUNCTIONS = 10
_MOST_ENDLESS = 2
_MOST_CONFIRMED = 4
_CLOSE_FIT = 0.75
# The program's own top level runs first, and may take a rehearsal's steps.
_STEPS = Watch().steps + 50_000
_SECONDS = 1.0


def classic_functions(program: Program) -> dict[str, list[str]]:
    """Return the names of the functions that the bank recognises, each with the exercises that it may be."""
    return {
        function.name: list(dict.fromkeys(reading.exercise.key for reading in readings))
        for function, readings in recognised(program).items()
    }


def classic_failures(session: Session, program: Program, finished: Job) -> tuple[list[Failure], set[int]]:
    """Return a failure for each classic exercise that goes wrong, on the smallest input that shows it.

    With them come the lines that the calls reached. `finished` is a job in which the program's top
    level runs to its end.
    """
    watch, limits = (
        Watch((finished.watch or Watch()).answers, _STEPS),
        replace(finished.limits, seconds=_SECONDS),
    )
    session = replace(session, job=replace(finished, call=None, watch=watch, limits=limits))
    failed: dict[ast.FunctionDef, Failure] = {}
    reached: set[int] = set()
    for function, readings in islice(recognised(program).items(), _MOST_FUNCTIONS):
        if all(map(can_be_judged, with_helpers(program, function))) and not is_tested(program, function):
            fit = _best_fit(session, function, readings, reached)
            # Learners say in a comment what else they mean, such as "highest first".
            if fit and not fit.is_alike and has_a_comment(program, function):
                continue
            if failure := fit and _failure(session, program, function, fit):
                failed[function] = failure
    # A function that relies on a wrong one only echoes its mistake.
    own = [each for f, each in failed.items() if failed.keys().isdisjoint(with_helpers(program, f)[1:])]
    return own, reached


def _best_fit(
    session: Session, function: ast.FunctionDef, readings: Sequence[Reading], reached: set[int]
) -> Fit | None:
    """Return the nearest convention, or None if the function follows one throughout or resembles none."""
    fits = []
    for reading in readings:
        if results := _results(
            session, function.name, reading.exercise.argument_lists(reading.form), reached
        ):
            for fit in fits_of(function, reading, results):
                if not fit.misses:
                    return None
                fits.append(fit)
    plausible = [fit for fit in fits if fit.is_plausible and (fit.is_alike or fit.reading.is_sure)]
    best = max(plausible, key=lambda fit: fit.rank, default=None)
    # It may work on one kind of argument with an answer of its own, and merely crash on the other kinds.
    answering = (fit for fit in fits if any(result.has_answered for result in fit.results))
    is_misread = best and not any(result.has_answered for result in best.results) and any(answering)
    return _as_reported(best, plausible) if best and not is_misread else None


def _as_reported(best: Fit, fits: Sequence[Fit]) -> Fit:
    """Return the convention to hold the function to, knowing which of its answers another one accepts."""
    rivals = [f for f in fits if f.reading is best.reading and f.cases[0].channel is best.cases[0].channel]
    accepted = {
        case.call for f in rivals for case, got in zip(f.cases, f.results, strict=False) if case.accepts(got)
    }
    # A function that follows no convention closely is not taken to aim for an unusual one.
    return replace(best if best.share >= _CLOSE_FIT else rivals[0], accepted_elsewhere=frozenset(accepted))


def _results(
    session: Session, function: str, argument_lists: Sequence[tuple[Any, ...]], reached: set[int]
) -> list[Result]:
    """Make the calls, in a new job after one that never ends. Return nothing if they can't be made."""
    results: list[Result] = []
    for _ in range(_MOST_ENDLESS):
        code = calling_code(function, argument_lists[len(results) :], survives=True)
        outcome = session.run(code=code).outcome
        reached |= outcome.seen.lines
        new = results_in(outcome.stdout)
        is_endless = outcome.ending in ENDLESS
        if not new or not (is_endless or (outcome.ending is Ending.FINISHED and new[-1].has_ended)):
            return []
        results += new
        if not is_endless or len(results) >= len(argument_lists):
            break
    return results[: len(argument_lists)]


def _failure(session: Session, program: Program, function: ast.FunctionDef, fit: Fit) -> Failure | None:
    """Return the first mistake that also shows when its call is the only one."""
    parts = with_helpers(program, function)
    blank = ClassicCheck(
        code="pass",
        exercise=fit.reading.exercise.key,
        parameter=positional_parameters(function)[fit.cases[0].changed_position].arg,
        lines=frozenset(line for each in parts for line in range(each.lineno, (each.end_lineno or 0) + 1)),
        cases=(),
    )
    for case in islice(fit.mistakes(), _MOST_CONFIRMED):
        check = blank.limited_to([case])
        run = session.run(code=check.code)
        if _shows_a_mistake(program, check, run):
            others = tuple(blank.limited_to(cases) for cases in _other_cases(fit, case) if cases)
            return Failure(run, Certainty.LIKELY, check.model_copy(update={"others": others}))
    return None


def _other_cases(fit: Fit, shown: Case) -> Iterator[list[Case]]:
    """Yield the cases that fit, and then the rest, without those that the function treats its own way."""
    pairs = list(zip(fit.cases, fit.results, strict=False))
    yield [case for case, result in pairs if case.accepts(result)]
    yield [case for case in (*fit.mistakes(), *fit.cases[len(pairs) :]) if case is not shown]


def _shows_a_mistake(program: Program, check: ClassicCheck, run: Run) -> bool:
    outcome, results = run.outcome, results_in(run.outcome.stdout)
    if check.accepts(outcome) or len(results) != 1:
        return False
    if outcome.ending is not Ending.FINISHED:
        is_raised = any(
            isinstance(n, ast.Raise | ast.Assert) for n in program.nodes_on.get(run.line or 0, ())
        )
        return outcome.ending in (*ENDLESS, Ending.CRASHED) and run.line in check.lines and not is_raised
    last = program.nodes_on.get(outcome.seen.returned_from or 0, ())
    is_refused = any(_is_refusal(program, node) for node in last) and not _is_a_search(check)
    return results[0].has_ended and not is_refused and not check.cases[0].is_of_another_kind(results[0])


def _is_a_search(check: ClassicCheck) -> bool:
    """Whether None and -1 are answers of the exercise, and so no refusal of its input."""
    return "search" in check.exercise or "find" in check.exercise


def _is_refusal(program: Program, node: ast.AST) -> bool:
    """Whether the statement returns None or -1 from a guard at the top level of a function."""
    if not isinstance(node, ast.Return) or not node.value or ast.unparse(node.value) not in ("None", "-1"):
        return False
    guard = program.parent[node]
    return isinstance(guard, ast.If) and isinstance(program.parent[guard], ast.FunctionDef)
