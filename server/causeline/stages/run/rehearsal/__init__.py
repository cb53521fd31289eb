"""Rehearsal: running a program that has no tests on guessed input, to see whether it crashes.

`inputs` finds where the program reads input, and the functions that can be called. `uses` follows each such
value through the code, and notes what is expected of it in a `Shape`. `guesses` makes up a value of that
shape, in one of the `styles`. `arguments` guesses a command line, and `windows` what is typed into a window.

A few guesses are tried, then more while they reach new lines, then the edge cases that suit the code, and
more again while none gets past a crash. Last come the `probes`, which may well be unfair.

A bad guess is not a bug. `blame` picks out the crashes that any input would meet, and those that say nothing.
In `failures`, each of the others gets `clues`, by which the model decides.
"""

import ast
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import count, islice, repeat

from causeline.core import Label
from causeline.sandbox import Ending, Job, Limits, Run, Session, Watch
from causeline.source.program import Program
from causeline.source.project.tests import has_examples
from causeline.source.windows import uses_a_window
from causeline.stages.run.classics.own_tests import is_tested
from causeline.stages.run.classics.recognising import recognised
from causeline.stages.run.failure import ENDLESS, Failure, label_of
from causeline.stages.run.rehearsal import styles
from causeline.stages.run.rehearsal.answers import Answers, Questions
from causeline.stages.run.rehearsal.arguments import find_command_line
from causeline.stages.run.rehearsal.blame import fault_in, has_guesses
from causeline.stages.run.rehearsal.case import Fault, Guessed
from causeline.stages.run.rehearsal.failures import failures_among, is_passed
from causeline.stages.run.rehearsal.guesses import Style
from causeline.stages.run.rehearsal.inputs import Callee, callees, find_sites
from causeline.stages.run.rehearsal.probes import kinds_in, probe, run_together
from causeline.stages.run.rehearsal.shape import Use
from causeline.stages.run.rehearsal.tries import Try

# Input that breaks a limit of the task, such as a count that is too big, can't explain these.
_NOT_FROM_LIMITS = ("RecursionError", "TypeError", "AttributeError")
# Probes share a process, where one would find the files that another has left.
_FOR_FILES = frozenset({"open", "os", "pathlib", "shutil", "sqlite3", "shelve"})
_MOST_ENDLESS = 2
_MOST_FUNCTIONS = 8
_MOST_PROBED = 4


@dataclass
class Rehearsal:
    """The runs on fair guesses, and a failure for each way in which they or the probes crashed."""

    runs: list[Run] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)


def rehearse(session: Session, program: Program, *, with_calls: bool = True) -> Rehearsal:
    """Run the program on guessed input and, if `with_calls`, its functions on guessed values."""
    flow = program.flow
    sites = find_sites(flow.scopes)
    questions = Questions.at(sites)
    # Work on a data set may well take millions of steps, where a small program that does is slow or endless.
    is_heavy = session.job.limits.are_for_libraries
    limits, steps = (session.job.limits, 10**8) if is_heavy else (Limits(seconds=1.0), Watch().steps)
    command_line = None if session.job.arguments else find_command_line(flow.scopes)
    has_window = uses_a_window(flow.scopes)
    orders = count() if has_window else repeat(0)

    def job_on(answers: Answers, arguments: tuple[str, ...], order: int = 0) -> Job:
        # For a program that reads the descriptor itself, as with `open(0)`.
        stdin = "".join(f"{texts[0]}\n" for _, texts in answers)
        watch = Watch(dict(answers), steps, order=order)
        return replace(session.job, watch=watch, stdin=stdin, limits=limits, arguments=arguments)

    # Styles often come to the same guess, and a run is repeatable.
    @cache
    def run_on(answers: Answers, arguments: tuple[str, ...], order: int) -> Run:
        return session.run(job_on(answers, arguments, order))

    def run_program(style: Style) -> Run:
        run_with = partial(run_on, questions.answers(style), order=next(orders))
        return command_line.run(style, run_with) if command_line else run_with(session.job.arguments)

    lines = {node.lineno for node in flow.scopes.nodes() if isinstance(node, ast.stmt)}
    inputs = [shape for shapes in sites.shapes.values() for shape in shapes]
    guessed = Guessed(flow, sites.tainted, inputs)
    guessed = command_line.added_to(guessed) if command_line else guessed
    fair = _search(run_program, guessed, lines)
    runs, probes = [each.run for each in fair], []
    may_probe = not (is_heavy or has_window or command_line) and _FOR_FILES.isdisjoint(flow.scopes.words)
    if may_probe and has_guesses(runs[0]) and _is_unsettled(fair):
        jobs = [job_on(questions.answers(each), session.job.arguments) for each in styles.EDGES.values()]
        edges = zip(styles.EDGES, run_together(session, jobs), strict=True)
        probes = [Try(run, fault_in(run, guessed), edge=edge) for edge, run in edges if run]
    rehearsal = Rehearsal(runs, failures_among(fair, probes, guessed))
    finished = next((run for run in runs if run.outcome.ending is Ending.FINISHED), None)
    if finished and with_calls:
        _call_functions(session, program, finished, rehearsal, may_probe)
    return rehearsal


def _call_functions(
    session: Session, program: Program, finished: Run, rehearsal: Rehearsal, may_probe: bool
) -> None:
    @cache
    def run_call(call: str) -> Run:
        return session.run(finished.job, call=call)

    def run_function(function: Callee, style: Style) -> Run:
        return run_call(function.call(style))

    # Tests and examples know better than a guess what a function is meant to be given.
    own = (each for each in callees(program.scopes) if not session.job.is_test(each.node.lineno))
    # What a script passes to its functions, the guesses at its input have tried already.
    wanted = (
        each for each in own if not has_examples(each.node) and not (each.is_called and has_guesses(finished))
    )
    functions = sorted(islice(wanted, 2 * _MOST_FUNCTIONS), key=lambda each: each.is_called)
    readings = recognised(program) if functions and may_probe else {}
    for number, function in enumerate(functions[:_MOST_FUNCTIONS]):
        guessed = Guessed(program.flow, function.tainted, function.shapes)
        lines = {node.lineno for node in ast.walk(function.node) if isinstance(node, ast.stmt)}
        is_guessed = function.can_be_guessed and not function.is_called
        fair = _search(partial(run_function, function), guessed, lines) if is_guessed else []
        exercises, probes = readings.get(function.node, ()), []
        is_wanted = may_probe and number < _MOST_PROBED and not is_tested(program, function.node)
        if is_wanted and _is_unsettled(fair):
            probes = probe(replace(session, job=finished.job), function, guessed, exercises, fair)
        rehearsal.runs += [each.run for each in fair]
        rehearsal.failures += failures_among(fair, probes, guessed, function, exercises)


def _search(run_with: Callable[[Style], Run], guessed: Guessed, lines: set[int]) -> list[Try]:
    """Return the tries of fair guesses on a program or function whose statements are on `lines`."""
    tries: list[Try] = []

    def tried(to_try: Sequence[Style]) -> Iterator[Try]:
        for style in to_try:
            endings = [each.run.outcome.ending for each in tries]
            takes_no_input = bool(tries) and not (has_guesses(tries[0].run) or guessed.has_arguments)
            endless = sum(ending in ENDLESS for ending in endings)
            if takes_no_input or Ending.BLOCKED in endings or endless >= _MOST_ENDLESS:
                return
            run = run_with(style)
            tries.append(Try(run, fault_in(run, guessed), kinds=kinds_in(run.job.call or "")))
            yield tries[-1]

    def unpassed(*faults: Fault) -> list[Try]:
        return [each for each in tries if each.fault in faults and not is_passed(each, tries)]

    unreached, stalled = set(lines), 0
    for each in tried((*styles.FIRST, *styles.FOR_MORE_LINES)):
        stalled = 0 if unreached & each.run.outcome.seen.lines else stalled + 1
        unreached -= each.run.outcome.seen.lines
        if len(tries) >= len(styles.FIRST) and (not unreached or stalled > 2):
            break
    for style in styles.OTHER_KINDS:
        if any(label_of(each.run) is Label.TYPE_ERROR for each in unpassed(Fault.UNSURE)):
            list(tried([style]))
    if not any(each.fault in (Fault.PROGRAM, Fault.LIKELY, Fault.ON_PURPOSE) for each in tries):
        list(tried(styles.edge_cases(guessed)))
        # The task may require one count to be the greater, but a crash in both orders is a bug.
        uneven = [each.place for each in tried(styles.uneven_counts(guessed)) if each.fault is Fault.IF_OFTEN]
        if len(uneven) == 2 and uneven[0] == uneven[1] and label_of(tries[-1].run) is Label.INDEX_ERROR:
            tries[-1] = replace(tries[-1], fault=Fault.LIKELY)
    if unpassed(Fault.IF_OFTEN, Fault.IF_ALWAYS):
        may_break_a_limit = any(each.place and each.place[0] not in _NOT_FROM_LIMITS for each in tries)
        smallest = [styles.SMALLEST] if may_break_a_limit and guessed.has(Use.COUNT) else []
        for _ in tried((*smallest, *styles.TO_CONFIRM)):
            if not unpassed(Fault.IF_OFTEN, Fault.IF_ALWAYS):
                break
    return tries


def _is_unsettled(tries: Sequence[Try]) -> bool:
    """Whether probes could tell more: nothing is proven, and the runs are neither stopped nor endless."""
    endings = [each.run.outcome.ending for each in tries]
    is_stuck = Ending.BLOCKED in endings or (bool(tries) and all(each in ENDLESS for each in endings))
    return not is_stuck and all(each.fault is not Fault.PROGRAM for each in tries)
