"""Trying edits in a given order, until the budget is spent or the rest can hardly matter."""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from causeline.sandbox import Ending
from causeline.source.patches import Mutation
from causeline.source.program import Program
from causeline.source.queries import block_of, node_at
from causeline.stages.cause.experiment import InconclusiveError
from causeline.stages.cause.trials.edits import may_hide
from causeline.stages.cause.trials.judging import Check, Improvement, Judge, TrialResult

_MOST_EDITS = 1500
# Starting a process or a test runner costs far more than a small run, so edits share one at first.
_SCREENED_AT_ONCE = 30
_SCREENED_BY_PYTEST = 8
_SCREENED_IF_SLOW = 2
_OPENS_A_FILE = re.compile(r"\bopen\((?!0)")
# Once a line is confirmed, an edit this much less likely (as a logarithm) can hardly unseat it.
_HOPELESS = 4.5


@dataclass(frozen=True)
class Trial:
    change: Mutation
    result: TrialResult

    @property
    def is_helpful(self) -> bool:
        return self.result.verdict is not Improvement.NOTHING

    @property
    def is_confirming(self) -> bool:
        return self.result.verdict in (Improvement.PASSES, Improvement.RUNS)

    @property
    def skips_lines(self) -> bool:
        return bool(self.result.skipped - {self.change.line})


def take_promising(trials: Iterable[Trial], promise: Mapping[Mutation, float], failing: Check) -> list[Trial]:
    """Take trials, which come in order of their `promise`, for as long as they may matter."""
    best_possible = Improvement.PASSES if failing.test else Improvement.RUNS
    taken, least_promise = [], float("-inf")
    for trial in trials:
        if promise[trial.change] < least_promise:
            break
        taken.append(trial)
        if trial.result.verdict is best_possible and not trial.skips_lines:
            least_promise = max(least_promise, promise[trial.change] - _HOPELESS)
    # An edit of several places would blame a sound line, if one of them alone does as well.
    enough = {(*each.change.patches, each.result.verdict) for each in taken if each.is_helpful}
    return [
        each
        for each in taken
        if len(each.change.patches) == 1
        or enough.isdisjoint((patch, each.result.verdict) for patch in each.change.patches)
    ]


def best_trial(trials: Sequence[Trial], *lines: int) -> Trial | None:
    """Return the trial on these lines that helped most, and of equal ones the first."""
    return min(
        (trial for trial in trials if trial.is_helpful and trial.change.line in lines),
        key=lambda trial: (list(Improvement).index(trial.result.verdict), trial.skips_lines),
        default=None,
    )


def run_trials(
    program: Program, judge: Judge, checks: Sequence[Check], edits: Sequence[Mutation]
) -> Iterator[Trial]:
    """Yield the trial of each edit that gives a new program, until the judge's budget is spent."""
    failing, edits = checks[0], edits[:_MOST_EDITS]
    work, size, tried = _work(program, failing), _screened_at_once(failing), set[str]()
    with suppress(InconclusiveError):
        for start in range(0, len(edits), size):
            judge.experiment.check_budget()
            group = {}
            for edit in edits[start : start + size]:
                if (source := edit.applied_to(program.source)) not in tried:
                    tried.add(source)
                    group[source] = edit
            if len(group) > 1:
                results = judge.screened(list(group), failing)
            else:
                results = [
                    None if program.python.tree_of(each) else TrialResult(Improvement.NOTHING)
                    for each in group
                ]
            for (source, edit), result in zip(group.items(), results, strict=True):
                yield Trial(
                    edit, result or judge.result(source, checks, None if may_hide(edit, failing) else work)
                )


def _screened_at_once(failing: Check) -> int:
    job = failing.job
    if job.suite:
        return _SCREENED_BY_PYTEST if job.suite.runner == "pytest" else _SCREENED_AT_ONCE
    # Runs in one process find files and windows as the one before left them.
    if failing.before.window or _OPENS_A_FILE.search(job.source):
        return 1
    # The budget is looked at only between screenings, and only steps limit a run closely.
    return _SCREENED_AT_ONCE if job.watch else _SCREENED_IF_SLOW


def _work(program: Program, failing: Check) -> frozenset[int] | None:
    """Return the lines that must run for a crash to count as mended: those up to it, and the next."""
    outcome = failing.before
    if outcome.ending is Ending.FINISHED or not outcome.frames:
        return None
    lines = {*outcome.seen.lines, outcome.frames[-1].line}
    if outcome.crash and (node := node_at(program.scopes, outcome.frames[-1])):
        statement = program.scopes.statement_of(node)
        if isinstance(statement, ast.Assign | ast.AugAssign | ast.Expr):
            block = block_of(program.scopes, statement)
            lines.update(following.lineno for following in block[block.index(statement) + 1 :][:1])
        elif isinstance(statement, ast.For):
            lines.add(statement.body[0].lineno)
    return frozenset(lines)
