"""Trial edits: a small change that mends a failure shows which line causes it."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import log

from causeline.config.course import Assignment
from causeline.core.diagnosis import RunStatus
from causeline.core.mistake import Fact, Line, Mistake, Note, Term
from causeline.sandbox import Ending
from causeline.sandbox.session import Session
from causeline.source.patches import Mutation
from causeline.source.program import Program
from causeline.source.queries import imported_modules
from causeline.stages.cause.trials import priors
from causeline.stages.cause.trials.judging import Improvement, Judge, NoVerdictError
from causeline.stages.cause.trials.search import Trial, best_trial, likeliest_line, search
from causeline.stages.cause.trials.suspects import clues_by_line
from causeline.stages.run.failure import ENDLESS, Failure
from causeline.stages.run.observing import Observations
from causeline.stages.run.reporting import describe

# These say where a run failed, and nothing of why.
_UNEXPLAINED = ("wrong-answer", "endless-run", "crash")


def try_edits(
    session: Session,
    observed: Observations,
    failure: Failure,
    mistake: Mistake,
    seconds: float,
    *,
    line_scores: Mapping[int, float] | None = None,
    assignment: Assignment | None = None,
) -> Mistake:
    """The mistake with the best cause that `seconds` of trials can find.

    `line_scores` are a model's probabilities that each line is the cause. No edit counts that the
    `assignment` forbids.
    """
    judge, source = Judge(session, seconds, assignment), failure.run.job.source
    program = Program.of(source)
    if not program or not program.tree.body or observed.status is not RunStatus.RAN:
        return mistake
    if not _is_worth_trying(session, program, failure, mistake):
        return mistake
    try:
        checks = judge.checks(observed, failure)
    except NoVerdictError:
        return mistake
    watched = replace(failure, run=replace(failure.run, outcome=checks[0].before))
    is_explained = mistake.rule not in _UNEXPLAINED
    plain = describe(watched, program.document) if is_explained else mistake
    explained_lines = (mistake.cause.line, mistake.effect.line) if is_explained else ()
    suspicion = {
        line: sum(priors.CLUES[clue] * degree for clue, degree in clues.items())
        + (priors.EXPLAINED if line in explained_lines else 0)
        + (priors.MODEL * log(line_scores.get(line, 0) + priors.LEAST_MODEL_SCORE) if line_scores else 0)
        for line, clues in clues_by_line(program, checks, plain.effect.line).items()
    }
    trials = search(program, judge, checks, suspicion)
    line, trial = likeliest_line(suspicion, trials)
    report = _Report(program, observed, failure)
    if is_explained:
        if (own := best_trial(trials, *explained_lines)) and own.result.verdict is Improvement.PASSES:
            return report.agreed(mistake, own)
        # An explanation gives way only to a change that passes the tests with every line still at work.
        if not trial or trial.result.verdict is not Improvement.PASSES or trial.result.skipped - {line}:
            return mistake
    if trial and trial.is_confirming:
        return report.confirmed(plain, trial)
    is_hinted = trial is not None and trial.result.verdict is Improvement.BETTER
    if mistake.rule != "wrong-answer" and not is_hinted:
        return mistake
    return report.guessed(plain, line, trial if is_hinted else None)


def _is_worth_trying(session: Session, program: Program, failure: Failure, mistake: Mistake) -> bool:
    if mistake.rule not in _UNEXPLAINED and not failure.test:
        return False  # Without tests, no trial can tell more than the explanation does.
    if not failure.run.outcome.crash:
        return True
    modules = (module for node in program.scopes.nodes() for module in imported_modules(node))
    has_libraries = any(module.partition(".")[0] not in sys.stdlib_module_names for module in modules)
    is_traced = mistake.rule != "crash" and mistake.cause.line != mistake.effect.line
    return not is_traced and not (session.runner.libraries and has_libraries)


@dataclass(frozen=True)
class _Report:
    program: Program
    observed: Observations
    failure: Failure

    def agreed(self, mistake: Mistake, trial: Trial) -> Mistake:
        notes = (*mistake.notes, self._evidence(trial))
        return replace(mistake, notes=notes, fix=mistake.fix or fix_note(self.program, trial, self.failure))

    def confirmed(self, plain: Mistake, trial: Trial) -> Mistake:
        guess = self.guessed(plain, trial.change.line, trial)
        return replace(guess, is_cause_a_guess=False, fix=fix_note(self.program, trial, self.failure))

    def guessed(self, plain: Mistake, line: int, trial: Trial | None) -> Mistake:
        cause = plain.effect if line == plain.effect.line else self.program.document.line_span(line)
        steps = ((cause, self._evidence(trial)),) if trial else ()
        return replace(plain, cause=cause, is_cause_a_guess=True, steps=steps)

    def _evidence(self, trial: Trial) -> Note:
        # The tests after one that never ends, or that a guard stops, were not run.
        endings = {attempt.run.outcome.ending for attempt in self.observed.attempts}
        has_all_tests = endings.isdisjoint((*ENDLESS, Ending.BLOCKED))
        return evidence_note(self.program, trial, self.failure, has_all_tests=has_all_tests)


def evidence_note(program: Program, trial: Trial, failure: Failure, *, has_all_tests: bool) -> Note:
    lines = _changed_lines(program, trial.change)
    if _passes_tests(trial, failure):
        outcome = "passes-all" if has_all_tests else "passes-this"
    elif trial.is_confirming:
        outcome = "no-crash" if failure.run.outcome.crash else "finishes"
    else:
        outcome = "passes-more"
    facts: dict[str, Fact] = {"lines": tuple(map(Line, lines)), "outcome": Term(f"trial.{outcome}")}
    if not trial.is_confirming:
        return Note("trial.hint", facts)
    return Note("trial.one-line" if len(lines) == 1 else "trial.several-lines", facts)


def fix_note(program: Program, trial: Trial, failure: Failure) -> Note:
    change = trial.change
    lines, changed = _changed_lines(program, change), change.applied_to(program.source).split("\n")
    facts: dict[str, Fact] = {"lines": tuple(map(Line, lines))}
    if change.kind in ("move-in", "move-out"):
        return Note(f"trial.fix.{change.kind}", facts)
    count = "one" if len(lines) == 1 else "several"
    code = [changed[line - 1].strip() for line in lines]
    if set(code) == {"pass"}:
        return Note(f"trial.fix.remove-{count}", facts)
    key = count if _passes_tests(trial, failure) else "untested"
    return Note(f"trial.fix.{key}", facts | {"code": " ⏎ ".join(code)})


def _passes_tests(trial: Trial, failure: Failure) -> bool:
    """A student's own input expects no answer, so to pass it is only to finish."""
    return trial.result.verdict is Improvement.PASSES and not failure.is_own_input


def _changed_lines(program: Program, change: Mutation) -> list[int]:
    """A block that moves counts as its first line."""
    if change.kind in ("move-in", "move-out"):
        return [change.line]
    return sorted({program.source.count("\n", 0, patch.start) + 1 for patch in change.patches})
