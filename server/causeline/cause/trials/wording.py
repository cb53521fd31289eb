"""Saying what a trial showed. Only `fix_note` may tell what the change was."""

from causeline.cause.trials.change import Change, Program
from causeline.cause.trials.judging import Verdict
from causeline.cause.trials.search import Trial
from causeline.mistake import Fact, Note, Term
from causeline.run.failure import Failure


def evidence_note(program: Program, trial: Trial, failure: Failure, *, has_all_tests: bool) -> Note:
    lines = _changed_lines(program, trial.change)
    if _passes_tests(trial, failure):
        outcome = "passes-all" if has_all_tests else "passes-this"
    elif trial.is_confirming:
        outcome = "no-crash" if failure.run.outcome.crash else "finishes"
    else:
        outcome = "passes-more"
    facts: dict[str, Fact] = {"lines": ", ".join(map(str, lines)), "outcome": Term(f"trial.{outcome}")}
    if not trial.is_confirming:
        return Note("trial.hint", facts)
    return Note("trial.one-line" if len(lines) == 1 else "trial.several-lines", facts)


def fix_note(program: Program, trial: Trial, failure: Failure) -> Note:
    change = trial.change
    lines, changed = _changed_lines(program, change), change.applied_to(program.source).split("\n")
    facts: dict[str, Fact] = {"lines": ", ".join(map(str, lines))}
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
    return trial.result.verdict is Verdict.PASSES and not failure.is_own_input


def _changed_lines(program: Program, change: Change) -> list[int]:
    """A block that moves counts as its first line."""
    if change.kind in ("move-in", "move-out"):
        return [change.line]
    return sorted({program.source.count("\n", 0, patch.start) + 1 for patch in change.patches})
