"""Trying changes, the likeliest first, and weighing what each line has against it."""

import ast
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import exp, log, log1p

from causeline.cause.trials import priors
from causeline.cause.trials.candidates import candidates
from causeline.cause.trials.change import Change, Program
from causeline.cause.trials.judging import Check, Judge, NoVerdictError, Result, Verdict
from causeline.rules.paths import block_of
from causeline.run.failure import node_at
from causeline.run.guarded import Ending
from causeline.syntax.compiler import tree_of

_MOST_LINES = 60
# Once a line is confirmed, a change this much less likely (as a logarithm) can hardly unseat it.
_HOPELESS = 3.0
_CONFIRMING = (Verdict.PASSES, Verdict.RUNS)


@dataclass(frozen=True)
class Trial:
    change: Change
    result: Result

    @property
    def is_confirming(self) -> bool:
        return self.result.verdict in _CONFIRMING

    @property
    def weight(self) -> float:
        """How much it speaks for its line, as a logarithm."""
        skipping = priors.SKIPS_LINES if self.result.skipped - {self.change.line} else 0
        return _prior(self.change) + priors.VERDICTS[self.result.verdict] + skipping


def search(
    program: Program, judge: Judge, checks: Sequence[Check], suspicion: Mapping[int, float]
) -> list[Trial]:
    """The trials that helped at all."""

    def promise(change: Change) -> float:
        return _prior(change) + suspicion[change.line] / 2

    lines = sorted(suspicion, key=suspicion.__getitem__, reverse=True)[:_MOST_LINES]
    work, tried, trials = _work(program, checks[0]), set(), []
    best_possible = Verdict.PASSES if checks[0].test else Verdict.RUNS
    least_promise = float("-inf")
    with suppress(NoVerdictError):
        judge.keep_time()
        changes = [change for change in candidates(program, checks, lines) if change.line in suspicion]
        for change in sorted(changes, key=promise, reverse=True):
            if promise(change) < least_promise:
                break
            source = change.applied_to(program.source)
            is_honest = change.kind not in priors.DODGING
            if source in tried or not (is_honest or checks[0].test):
                continue
            tried.add(source)
            judge.keep_time()
            if not tree_of(source):
                continue
            result = judge.result(source, checks, work if is_honest else None)
            if result.verdict is not Verdict.NOTHING:
                trials.append(Trial(change, result))
            if result.verdict is best_possible and not result.skipped - {change.line}:
                least_promise = max(least_promise, promise(change) - _HOPELESS)
    return trials


def likeliest_line(suspicion: Mapping[int, float], trials: Sequence[Trial]) -> tuple[int, Trial | None]:
    """With the best trial on that line. A confirmed line comes before any other."""

    def standing(line: int) -> tuple[bool, bool, float]:
        own = [trial for trial in trials if trial.change.line == line]
        verdicts = {trial.result.verdict for trial in own}
        score = suspicion[line] + log1p(sum(exp(trial.weight) for trial in own))
        return Verdict.PASSES in verdicts, Verdict.RUNS in verdicts, score

    line = max(suspicion, key=standing)
    return line, best_trial(trials, line)


def best_trial(trials: Sequence[Trial], *lines: int) -> Trial | None:
    return max(
        (trial for trial in trials if trial.change.line in lines),
        key=lambda trial: (trial.result.verdict is Verdict.PASSES, trial.is_confirming, trial.weight),
        default=None,
    )


def _prior(change: Change) -> float:
    return priors.KINDS[change.kind] + log(change.share)


def _work(program: Program, failing: Check) -> frozenset[int] | None:
    """What must still run for a crash to count as mended: all that ran up to it, and what comes next."""
    outcome = failing.before
    if outcome.ending is Ending.FINISHED or not outcome.frames:
        return None
    lines = {*outcome.seen.lines, outcome.frames[-1].line}
    if outcome.crash and (node := node_at(program.scopes, outcome.frames[-1])):
        statement = program.scopes.statement_of(node)
        if isinstance(statement, ast.Assign | ast.AugAssign | ast.Expr):
            block = block_of(program.scopes, statement)
            lines.update(following.lineno for following in block[block.index(statement) + 1 :][:1])
    return frozenset(lines)
