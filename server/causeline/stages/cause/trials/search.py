"""The search of the trial edits: which mutations to try, in what order, and which line they point to."""

import ast
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress
from math import exp, log, log1p

from causeline.sandbox import Ending, Job
from causeline.source.compiler import tree_of
from causeline.source.mutations.operators import sign_changes
from causeline.source.mutations.statements import fewer_prints, statement_changes
from causeline.source.mutations.texts import respelt_together, text_changes
from causeline.source.mutations.values import converted_together, value_changes
from causeline.source.patches import Mutation
from causeline.source.program import Program
from causeline.source.queries import block_of, node_at
from causeline.stages.cause.experiment import InconclusiveError
from causeline.stages.cause.trials import priors
from causeline.stages.cause.trials.judging import Check, Improvement, Judge, TrialResult
from causeline.stages.cause.trials.suspects import difference_in

_MOST_LINES = 60
_SCREENED_AT_ONCE = {"unittest": 30, "doctest": 30, "pytest": 8}
_MOST_SCREENED = 1500
# Once a line is confirmed, a change this much less likely (as a logarithm) can hardly unseat it.
_HOPELESS = 3.0
_CONFIRMING = (Improvement.PASSES, Improvement.RUNS)
_MOST_NODES_A_LINE = 80
# These can mend a failing run from a line that it never reached.
_FROM_AFAR = ("move-in", "move-out", "elif", "keyword", "respell")


@dataclass(frozen=True)
class Trial:
    change: Mutation
    result: TrialResult

    @property
    def is_confirming(self) -> bool:
        return self.result.verdict in _CONFIRMING

    @property
    def weight(self) -> float:
        """How much the trial speaks for its line, as a logarithm."""
        skipping = priors.SKIPS_LINES if self.result.skipped - {self.change.line} else 0
        return _prior(self.change) + priors.VERDICTS[self.result.verdict] + skipping


def search(
    program: Program, judge: Judge, checks: Sequence[Check], suspicion: Mapping[int, float]
) -> list[Trial]:
    """Try mutations, the most promising first, and return the trials that helped at all."""

    def promise(change: Mutation) -> float:
        return _prior(change) + suspicion[change.line] / 2

    lines = sorted(suspicion, key=suspicion.__getitem__, reverse=True)[:_MOST_LINES]
    work, trials = _work(program, checks[0]), []
    best_possible = Improvement.PASSES if checks[0].test else Improvement.RUNS
    hiding = priors.DODGING | priors.SUBSTITUTING if checks[0].before.crash else priors.DODGING
    least_promise = float("-inf")
    with suppress(InconclusiveError):
        judge.experiment.check_budget()
        changes = [
            change
            for change in mutations_to_try(program, checks, lines)
            if change.line in suspicion
            and (checks[0].test or change.kind not in hiding)
            and not (checks[0].job.suite and change.kind == "read-input")  # such a test types nothing
            and not _touches_a_test(program, change, checks[0].job)
        ]
        for change, source in _worth_judging(
            program, judge, checks[0], sorted(changes, key=promise, reverse=True)
        ):
            if promise(change) < least_promise:
                break
            if not source:
                continue
            result = judge.result(source, checks, None if change.kind in hiding else work)
            if result.verdict is not Improvement.NOTHING:
                trials.append(Trial(change, result))
            if result.verdict is best_possible and not result.skipped - {change.line}:
                least_promise = max(least_promise, promise(change) - _HOPELESS)
    return trials


def _touches_a_test(program: Program, change: Mutation, job: Job) -> bool:
    patches = change.patches if job.test_lines else ()
    return any(job.is_test(program.source.count("\n", 0, patch.start) + 1) for patch in patches)


def _worth_judging(
    program: Program, judge: Judge, failing: Check, changes: Sequence[Mutation]
) -> Iterator[tuple[Mutation, str | None]]:
    """Yield each change with its source, or with None if that is nothing new or can't help."""
    tried, size = set[str](), _SCREENED_AT_ONCE[failing.job.suite.runner] if failing.job.suite else 1
    for start in range(0, min(len(changes), _MOST_SCREENED), size):
        judge.experiment.check_budget()
        group = {each: each.applied_to(program.source) for each in changes[start : start + size]}
        fresh = list(dict.fromkeys(source for source in group.values() if source not in tried))
        tried.update(fresh)
        verdicts = judge.screened(fresh, failing) if failing.job.suite and fresh else map(tree_of, fresh)
        hopeful = set(compress(fresh, verdicts))
        for change, source in group.items():
            yield change, source if source in hopeful else None
            hopeful.discard(source)


def likeliest_line(suspicion: Mapping[int, float], trials: Sequence[Trial]) -> tuple[int, Trial | None]:
    """Return the likeliest cause line, and the best trial on it. A confirmed line comes before any other."""

    def standing(line: int) -> tuple[bool, bool, float]:
        own = [trial for trial in trials if trial.change.line == line]
        verdicts = {trial.result.verdict for trial in own}
        score = suspicion[line] + log1p(sum(exp(trial.weight) for trial in own))
        return Improvement.PASSES in verdicts, Improvement.RUNS in verdicts, score

    line = max(suspicion, key=standing)
    return line, best_trial(trials, line)


def best_trial(trials: Sequence[Trial], *lines: int) -> Trial | None:
    return max(
        (trial for trial in trials if trial.change.line in lines),
        key=lambda trial: (trial.result.verdict is Improvement.PASSES, trial.is_confirming, trial.weight),
        default=None,
    )


def _prior(change: Mutation) -> float:
    return priors.KINDS[change.kind] + log(change.share)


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


def mutations_to_try(program: Program, checks: Sequence[Check], lines: Iterable[int]) -> Iterator[Mutation]:
    difference, seen = difference_in(checks), checks[0].before.seen
    yield from respelt_together(program, difference.answers)
    yield from converted_together(program)
    yield from fewer_prints(program, list(dict.fromkeys(line for line, _ in seen.printed)))
    for line in lines:
        for node in program.nodes_on[line][:_MOST_NODES_A_LINE]:
            has_run = getattr(program.scopes.statement_of(node), "lineno", line) in seen.lines
            changes = (
                *sign_changes(program, node),
                *value_changes(program, node),
                *statement_changes(program, node),
                *text_changes(program, node, difference),
            )
            for change in changes:
                if (has_run or change.kind in _FROM_AFAR) and _is_sound(program.source, change):
                    yield change


def _is_sound(source: str, change: Mutation) -> bool:
    """Whether the mutation changes something, and every line keeps its number."""
    pairs = [(source[patch.start : patch.end], patch.text) for patch in change.patches]
    return any(old != new for old, new in pairs) and all(
        old.count("\n") == new.count("\n") for old, new in pairs
    )
