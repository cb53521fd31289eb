"""Rehearsal: running a program that has no tests on guessed input, to see whether it crashes.

`inputs` finds where the program reads input, and the functions that it never calls. `uses` follows each such
value through the code, and notes what is expected of it in a `Shape`. `guesses` makes up a value of that
shape, in one of the `styles`. After a crash, `blame` decides whether the guess or the program is at fault,
with the help of `contents`, `keys`, `positions` and `unset`. `arguments` guesses a command line, and
`windows` what is typed into a window.

A few guesses are tried, then more while they reach new lines, then the edge cases that suit the code. A bad
guess is not a bug: a crash that the guess might explain gets more runs, and is dropped once another guess
gets past its line.
"""

import ast
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import count, islice, repeat

from causeline.core import Certainty, Label
from causeline.sandbox import Ending, Limits, Run, Session, Watch
from causeline.source.inference import Flow
from causeline.source.project.tests import has_examples
from causeline.source.windows import uses_a_window
from causeline.stages.run.failure import ENDLESS, Failure, label_of
from causeline.stages.run.rehearsal import styles
from causeline.stages.run.rehearsal.arguments import find_command_line
from causeline.stages.run.rehearsal.blame import fault_in, has_guesses
from causeline.stages.run.rehearsal.case import Fault, Guessed
from causeline.stages.run.rehearsal.guesses import Guesser, Style
from causeline.stages.run.rehearsal.inputs import Sites, Uncalled, find_sites, uncalled_functions
from causeline.stages.run.rehearsal.shape import Shape, Use

# Input that breaks a limit of the task, such as a count that is too big, can't explain these.
_NOT_FROM_LIMITS = ("RecursionError", "TypeError", "AttributeError")
_CERTAINTIES = {
    Fault.PROGRAM: Certainty.PROVEN,
    Fault.LIKELY: Certainty.LIKELY,
    Fault.ON_PURPOSE: Certainty.POSSIBLE,
}
_ANSWERS_A_SITE = 12
_MOST_ENDLESS = 2
_MOST_FUNCTIONS = 8

_Answers = tuple[tuple[int, tuple[str | None, ...]], ...]


@dataclass
class Rehearsal:
    """The runs of a rehearsal, and the failures among them that count as the program's mistakes."""

    runs: list[Run] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    unconfirmed_crashes: list[Run] = field(default_factory=list)
    """Crashes at a line that another guess got past, or where too few guesses failed."""
    invalid_input_crashes: list[Run] = field(default_factory=list)
    """Crashes that were the guess's fault."""


def rehearse(session: Session, flow: Flow, *, with_calls: bool = True) -> Rehearsal:
    """Run the program on guessed input and, if `with_calls`, its uncalled functions on guessed values."""
    sites = find_sites(flow.scopes)
    # Work on a data set may well take millions of steps, where a small program that does is slow or endless.
    is_heavy = session.job.limits.seconds > Limits().seconds
    limits, steps = (session.job.limits, 10**8) if is_heavy else (Limits(seconds=1.0), Watch().steps)
    rehearsal = Rehearsal()
    command_line = None if session.job.arguments else find_command_line(flow.scopes)
    orders = count() if uses_a_window(flow.scopes) else repeat(0)

    # Styles often come to the same guess, and a run is repeatable.
    @cache
    def run_on(answers: _Answers, arguments: tuple[str, ...], order: int) -> Run:
        # For a program that reads the descriptor itself, as with `open(0)`.
        stdin = "".join(f"{texts[0]}\n" for _, texts in answers)
        watch = Watch(dict(answers), steps, order=order)
        return session.run(watch=watch, stdin=stdin, limits=limits, arguments=arguments)

    def run_program(style: Style) -> Run:
        run_with = partial(run_on, _answers(sites, style), order=next(orders))
        return command_line.run(style, run_with) if command_line else run_with(session.job.arguments)

    lines = {node.lineno for node in flow.scopes.nodes() if isinstance(node, ast.stmt)}
    inputs = [shape for shapes in sites.shapes.values() for shape in shapes]
    guessed = Guessed(flow, sites.tainted, inputs)
    _search(run_program, command_line.added_to(guessed) if command_line else guessed, lines, rehearsal)
    finished = next((run for run in rehearsal.runs if run.outcome.ending is Ending.FINISHED), None)
    if finished and with_calls:
        _call_the_uncalled(session, flow, finished, rehearsal)
    return rehearsal


def _call_the_uncalled(session: Session, flow: Flow, finished: Run, rehearsal: Rehearsal) -> None:
    @cache
    def run_call(call: str) -> Run:
        return session.run(finished.job, call=call)

    def run_function(function: Uncalled, style: Style) -> Run:
        return run_call(function.call(style))

    # Tests and examples know better than a guess what a function is meant to be given.
    uncalled = (each for each in uncalled_functions(flow.scopes) if not session.job.is_test(each.node.lineno))
    for function in islice((each for each in uncalled if not has_examples(each.node)), _MOST_FUNCTIONS):
        guessed = Guessed(flow, function.tainted, function.shapes)
        lines = {node.lineno for node in ast.walk(function.node) if isinstance(node, ast.stmt)}
        _search(partial(run_function, function), guessed, lines, rehearsal)


def _answers(sites: Sites, style: Style) -> _Answers:
    """Return the successive answers for each line that reads. Line 0 stands for any unforeseen place."""
    guesser = Guesser(style)
    places = {**sites.shapes, 0: [Shape()]}
    answers: dict[int, list[str | None]] = {line: [] for line in places}
    for turn in range(_ANSWERS_A_SITE):
        for line, shapes in places.items():
            for shape in shapes:
                answers[line] += [guesser.line(shape, turn), *[None] * (Use.ALL_LINES in shape.uses)]
    return tuple((line, tuple(texts)) for line, texts in answers.items())


def _search(
    run_with: Callable[[Style], Run], guessed: Guessed, lines: set[int], rehearsal: Rehearsal
) -> None:
    """Try guesses on a program or function whose statements are on `lines`, and record the results."""
    runs: list[Run] = []
    faults: list[Fault] = []

    def tried(to_try: Sequence[Style]) -> Iterator[Run]:
        for style in to_try:
            endings = [run.outcome.ending for run in runs]
            takes_no_input = bool(runs) and not (has_guesses(runs[0]) or guessed.has_arguments)
            endless = sum(ending in ENDLESS for ending in endings)
            if takes_no_input or Ending.BLOCKED in endings or endless >= _MOST_ENDLESS:
                return
            runs.append(run_with(style))
            faults.append(fault_in(runs[-1], guessed))
            yield runs[-1]

    unreached, stalled = set(lines), 0
    for run in tried((*styles.FIRST, *styles.FOR_MORE_LINES)):
        stalled = 0 if unreached & run.outcome.seen.lines else stalled + 1
        unreached -= run.outcome.seen.lines
        if len(runs) >= len(styles.FIRST) and (not unreached or stalled > 2):
            break
    for style in styles.OTHER_KINDS:
        if any(_may_want_another_kind(run, fault, runs) for run, fault in zip(runs, faults, strict=True)):
            list(tried([style]))
    if not any(fault in _CERTAINTIES for fault in faults):
        list(tried(styles.edge_cases(guessed)))
        # The task may require one count to be the greater, but a crash in both orders is a bug.
        uneven = [run.line for run in tried(styles.uneven_counts(guessed)) if faults[-1] is Fault.IF_OFTEN]
        if len(uneven) == 2 and uneven[0] == uneven[1] and label_of(runs[-1]) is Label.INDEX_ERROR:
            faults[-1] = Fault.LIKELY
    if _needs_confirming(runs, faults):
        may_break_a_limit = any(
            run.outcome.crash and run.outcome.crash.exception not in _NOT_FROM_LIMITS for run in runs
        )
        smallest = [styles.SMALLEST] if may_break_a_limit and guessed.has(Use.COUNT) else []
        for _ in tried((*smallest, *styles.TO_CONFIRM)):
            if not _needs_confirming(runs, faults):
                break
    rehearsal.runs += runs
    for run, fault in zip(runs, faults, strict=True):
        if certainty := _certainty(run, fault, runs):
            rehearsal.failures.append(Failure(run, certainty))
        elif run.outcome.crash and fault is Fault.GUESS:
            rehearsal.invalid_input_crashes.append(run)
        elif run.outcome.crash:
            rehearsal.unconfirmed_crashes.append(run)


def _may_want_another_kind(run: Run, fault: Fault, runs: Sequence[Run]) -> bool:
    """Whether a call's TypeError may only mean that the wrong kind of argument was guessed."""
    is_for_its_kind = bool(run.job.call) and fault is Fault.GUESS and label_of(run) is Label.TYPE_ERROR
    return is_for_its_kind and not _is_refuted(run, runs)


def _needs_confirming(runs: Sequence[Run], faults: Sequence[Fault]) -> bool:
    pairs = zip(runs, faults, strict=True)
    return any(
        fault in (Fault.IF_OFTEN, Fault.IF_ALWAYS) and not _is_refuted(run, runs) for run, fault in pairs
    )


def _is_refuted(crashed: Run, runs: Sequence[Run]) -> bool:
    """Whether a finished run got past the crash's line.

    A RecursionError takes two such runs, as even a wrong recursion often ends next to its base case.
    """
    # A window's run presses many buttons, and one that fails says nothing against those before it.
    finished = (
        run.outcome
        for run in runs
        if run.outcome.ending is Ending.FINISHED or (run.outcome.window and run.line != crashed.line)
    )
    passes = sum(crashed.line in outcome.seen.lines for outcome in finished)
    return passes >= (2 if label_of(crashed) is Label.RECURSION_ERROR else 1)


def _certainty(run: Run, fault: Fault, runs: Sequence[Run]) -> Certainty | None:
    """Return how certain it is that the run shows a mistake, or None if it shouldn't be reported."""
    if fault in _CERTAINTIES:
        return _CERTAINTIES[fault]
    if fault is Fault.GUESS or _is_refuted(run, runs):
        return None
    alike = sum(other.line == run.line and other.outcome.crash is not None for other in runs)
    return Certainty.LIKELY if fault is Fault.IF_ALWAYS or alike >= 3 else None
