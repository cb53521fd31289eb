"""Trying repairs: one that gets past a crash confirms its cause, and may bring the next mistake to light."""

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from causeline.core import Certainty, Line, Mistake, Note
from causeline.sandbox import Ending, Run, Session, Watch
from causeline.source.queries import line_of
from causeline.stages.cause.crash_context import CrashContext, replay
from causeline.stages.cause.dataframes import hypotheses_in
from causeline.stages.cause.dataframes.edits import Repair, skipping
from causeline.stages.cause.dataframes.hypothesis import Hypothesis
from causeline.stages.cause.dataframes.splits import mixed_parts
from causeline.stages.cause.experiment import Experiment, InconclusiveError
from causeline.stages.run.reporting import describe
from causeline.stages.run.skip_reasons import skip_reason_in

_MOST_RUNS = 10
_MOST_PROOFS = 5
_MOST_SECONDS = 40
# Mistakes that stay mistakes whatever a rough repair has done to the data.
_EVIDENT = ("rejected-argument", "column-as-condition", "column-as-row", "rows-mixed-up", "undefined-name")

Blame = Callable[[CrashContext], Mistake]


@dataclass(frozen=True)
class Repaired:
    """A crash's explanation, then the mistakes beyond it."""

    mistakes: list[Mistake]
    settled_lines: frozenset[int] = frozenset()
    """The lines that ran well once it was repaired, or that those mistakes account for."""


@dataclass(frozen=True)
class _Progress:
    repair: Repair
    run: Run
    following: CrashContext | None


def try_repairs(session: Session, context: CrashContext, blame: Blame, *, looks_beyond: bool) -> Repaired:
    """Explain a crash, and if `looks_beyond` repair it again and again, to find the mistakes behind it."""
    runs = _MOST_RUNS if looks_beyond else _MOST_PROOFS
    trials = _Trials(Experiment(session, runs, _MOST_SECONDS, most_cpu=_MOST_SECONDS), looks_beyond)
    mistake, progress = trials.solve(context, blame)
    if not looks_beyond:
        return Repaired([mistake])
    mistakes, cleared, edited, is_faithful = [mistake], frozenset[int](), set[int](), True
    while progress:
        edited |= progress.repair.lines
        is_faithful &= progress.repair.is_faithful
        failing = {frame.line for frame in progress.run.outcome.frames}
        cleared = progress.run.outcome.seen.lines - failing
        if not progress.following:
            break
        mistake, progress = trials.solve(progress.following, blame)
        if mistake.cause.line in edited and any(mistake.rule == each.rule for each in mistakes):
            continue  # More of the same mistake, such as a second column that was left out.
        is_ours = {mistake.cause.line, mistake.effect.line} & edited
        if is_ours or not (is_faithful or _is_evident(mistake)):
            break
        mistakes.append(_as_hidden(mistake, mistakes[-1], edited))
    reached = cleared | context.failure.run.outcome.seen.lines | {each.effect.line for each in mistakes}
    unreached = [each for each in mixed_parts(context.program) if each.effect.line not in reached]
    return Repaired(mistakes + unreached, cleared.union(each.effect.line for each in mistakes + unreached))


def _is_evident(mistake: Mistake) -> bool:
    return mistake.rule in _EVIDENT or mistake.variant in ("sibling", "swapped")


def _as_hidden(mistake: Mistake, before: Mistake, edited: set[int]) -> Mistake:
    """Mark a mistake as lying behind another. Steps on repaired lines go, as they give the repair away."""
    return replace(
        mistake,
        certainty=Certainty.POSSIBLE if mistake.certainty is Certainty.POSSIBLE else Certainty.LIKELY,
        steps=tuple(each for each in mistake.steps if each[0].line not in edited),
        notes=(*mistake.notes, Note("data.hidden", {"line": Line(before.cause.line)})),
    )


@dataclass
class _Trials:
    experiment: Experiment
    looks_beyond: bool

    def solve(self, context: CrashContext, blame: Blame) -> tuple[Mistake, _Progress | None]:
        """Return the best explanation of the crash, and a run that got past it."""
        spare = self.experiment.runs_left - _MOST_PROOFS
        for hypothesis in hypotheses_in(context):
            if not (hypothesis.needs_proof or self.looks_beyond):
                break
            for repair in _repairs(context, hypothesis):
                if hypothesis.needs_proof and self.experiment.runs_left <= spare:
                    break
                if progress := self._try(context, hypothesis, repair):
                    return hypothesis.mistake, progress
        return blame(context), None

    def _try(self, context: CrashContext, hypothesis: Hypothesis, repair: Repair) -> _Progress | None:
        source = repair.applied_to(context.program)
        if source is None:
            return None
        before = context.failure.run
        watch = replace(before.job.watch or Watch(), values=True)
        try:
            run = self.experiment.run(replace(before.job, source=source, watch=watch))
        except InconclusiveError:
            return None
        lines = run.outcome.seen.lines
        has_done_the_work = before.line in lines or len(lines) > len(before.outcome.seen.lines)
        # A check that passes skips its `raise`.
        statement = context.scopes.statement_of(context.node)
        has_done_the_work |= (
            isinstance(statement, ast.Raise) and line_of(context.scopes.parent[statement], 0) in lines
        )
        if not has_done_the_work or skip_reason_in(run.outcome, has_libraries=True):
            return None
        if run.outcome.ending is Ending.FINISHED:
            return _Progress(repair, run, None)
        if not run.outcome.crash or not run.outcome.frames:
            return None
        failure = replace(context.failure, run=run)
        following = replay(self.experiment.session, failure, describe(failure, run.job.document))
        if following and _is_further(context, following, hypothesis, repair):
            return _Progress(repair, run, following)
        return None


def _repairs(context: CrashContext, hypothesis: Hypothesis) -> Iterator[Repair]:
    yield from hypothesis.repairs
    if not hypothesis.needs_proof:
        yield from skipping(context.scopes.statement_of(context.node))


def _is_further(
    context: CrashContext, following: CrashContext, hypothesis: Hypothesis, repair: Repair
) -> bool:
    line = getattr(context.scopes.statement_of(context.node), "lineno", 0)
    if getattr(following.scopes.statement_of(following.node), "lineno", 0) != line:
        return True
    # One statement can suffer from two mistakes, but a guess that only changes its error shows nothing.
    is_changed = following.crash.message != context.crash.message
    return (
        is_changed
        and repair.is_faithful
        and hypothesis.mistake.rule != "library-error"
        and line not in repair.lines
    )
