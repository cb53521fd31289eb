"""Putting what the trials showed into a failure's mistake."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from causeline.core import Fact, Line, Mistake, Note, Term, Verdict
from causeline.core.mistake import CLASSIC_EXERCISE, CRASH, WRONG_ANSWER
from causeline.source.patches import Mutation
from causeline.source.program import Program
from causeline.stages.cause.trials.judging import Improvement
from causeline.stages.cause.trials.search import Trial, best_trial
from causeline.stages.run.attempt import FoundTest
from causeline.stages.run.classics.answers import ClassicCheck
from causeline.stages.run.failure import Failure
from causeline.stages.run.observing import Observations


@dataclass(frozen=True)
class Reviser:
    program: Program
    observed: Observations
    failure: Failure
    plain: Mistake
    """What failed, with no word on why."""
    explained: Mistake | None
    """Why it failed, if a rule or a trace has said so."""

    def revised(self, line: int, trials: Sequence[Trial]) -> Mistake:
        """Return the mistake as the trials leave it, if `line` is the likeliest cause."""
        mistake, plain, trial = self.explained, self.plain, best_trial(trials, line)
        if mistake:
            own = best_trial(trials, mistake.cause.line, mistake.effect.line)
            if own and own.result.verdict is Improvement.PASSES:
                return self._agreed(mistake, own)
            # An explanation gives way only to a change that passes the tests with every line still at work.
            if not trial or trial.result.verdict is not Improvement.PASSES or trial.result.skipped - {line}:
                return mistake
            # One that tells what failed, and names no other line as the cause, still holds.
            is_in_place = mistake.exception and mistake.cause.line == mistake.effect.line
            if isinstance(self.failure.test, FoundTest) and is_in_place:
                plain = replace(mistake, facts={"cause_line": Line(mistake.cause.line), **mistake.facts})
        if trial and trial.is_confirming:
            fix = fix_note(self.program, trial)
            if (plain.rule, plain.variant) == (CRASH, "") and line != plain.effect.line:
                plain = replace(plain, rule="mended-crash")
            return replace(self._guessed(plain, line, trial), is_cause_a_guess=False, fix=fix)
        is_hinted = trial is not None and trial.result.verdict is Improvement.BETTER
        if (
            plain.rule not in (WRONG_ANSWER, CLASSIC_EXERCISE)
            and not plain.is_cause_a_guess
            and not is_hinted
        ):
            return plain
        return self._guessed(plain, line, trial if is_hinted else None)

    def _agreed(self, mistake: Mistake, trial: Trial) -> Mistake:
        notes = (*mistake.notes, self._evidence(trial))
        return replace(mistake, notes=notes, fix=mistake.fix or fix_note(self.program, trial))

    def _guessed(self, plain: Mistake, line: int, trial: Trial | None) -> Mistake:
        cause = plain.cause if line == plain.cause.line else self.program.document.line_span(line)
        steps = ((cause, self._evidence(trial)),) if trial else plain.steps
        return replace(plain, cause=cause, is_cause_a_guess=True, steps=steps)

    def _evidence(self, trial: Trial) -> Note:
        has_all_tests = all(each.verdict is not Verdict.NOT_RUN for each in self.observed.results)
        return evidence_note(self.program, trial, self.failure, has_all_tests=has_all_tests)


def evidence_note(program: Program, trial: Trial, failure: Failure, *, has_all_tests: bool) -> Note:
    lines = _changed_lines(program, trial.change)
    if trial.result.verdict is Improvement.PASSES:
        outcome = "passes-all" if has_all_tests else "passes-this"
    elif trial.is_confirming:
        outcome = "no-crash" if failure.run.outcome.crash else "finishes"
    else:
        outcome = "passes-more"
    facts: dict[str, Fact] = {"lines": tuple(map(Line, lines)), "outcome": Term(f"trial.{outcome}")}
    if isinstance(failure.test, ClassicCheck) and outcome.startswith("passes"):
        facts["outcome"] = Term("classic.mends-all" if trial.is_confirming else "classic.mends-one")
    if not trial.is_confirming:
        return Note("trial.hint", facts)
    return Note("trial.one-line" if len(lines) == 1 else "trial.several-lines", facts)


def fix_note(program: Program, trial: Trial) -> Note:
    change = trial.change
    lines, changed = _changed_lines(program, change), change.applied_to(program.source).split("\n")
    facts: dict[str, Fact] = {"lines": tuple(map(Line, lines)), "kind": change.kind}
    if change.kind in ("move-in", "move-out"):
        return Note(f"trial.fix.{change.kind}", facts)
    count = "one" if len(lines) == 1 else "several"
    code = [changed[line - 1].strip() for line in lines]
    if set(code) == {"pass"}:
        return Note(f"trial.fix.remove-{count}", facts)
    key = count if trial.result.verdict is Improvement.PASSES else "untested"
    return Note(f"trial.fix.{key}", facts | {"code": " ⏎ ".join(code)})


def _changed_lines(program: Program, change: Mutation) -> list[int]:
    """A block that moves counts as its first line."""
    if change.kind in ("move-in", "move-out"):
        return [change.line]
    return sorted({program.source.count("\n", 0, patch.start) + 1 for patch in change.patches})
