"""Trial edits: a small change that mends a failure shows which line causes it."""

import ast
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import log

from causeline.config.course import Assignment
from causeline.core import Fact, Line, Mistake, Note, RunStatus, Term, Verdict
from causeline.core.candidate import Candidate, TrialEdits
from causeline.core.mistake import CLASSIC_EXERCISE, CRASH, FAILED_ASSERT, WRONG_ANSWER
from causeline.sandbox import Session
from causeline.source.patches import Mutation
from causeline.source.program import Program
from causeline.source.queries import imported_modules, node_at
from causeline.stages.cause.builtins.contents import is_a_self_check
from causeline.stages.cause.experiment import InconclusiveError
from causeline.stages.cause.trials import priors
from causeline.stages.cause.trials.judging import Improvement, Judge
from causeline.stages.cause.trials.search import Trial, best_trial, likeliest_line, search
from causeline.stages.cause.trials.suspects import clues_by_line
from causeline.stages.run.attempt import FoundTest, example_of
from causeline.stages.run.classics.answers import ClassicCheck
from causeline.stages.run.failure import Failure
from causeline.stages.run.observing import Observations
from causeline.stages.run.own_runs import USES_CHANCE
from causeline.stages.run.reporting import ON_IMPORT, describe

# pytest sets itself up anew for each edit.
_SLOWER_WITH_PYTEST = 4


def try_edits(
    session: Session,
    observed: Observations,
    shown: Candidate,
    seconds: float,
    line_scores: Mapping[int, float] | None = None,
    assignment: Assignment | None = None,
) -> list[Candidate]:
    """Return the best cause that `seconds` of trials can find for a failure that is `shown`, if any ran.

    `line_scores` are the model's probabilities that each line is the cause. No edit counts that the
    `assignment` forbids.
    """
    assert shown.run
    failure, mistake = observed.failure_of(shown), shown.mistake
    if failure.run.job.suite and failure.run.job.suite.runner == "pytest":
        seconds *= _SLOWER_WITH_PYTEST
    judge, program = Judge(session, seconds, assignment), Program.of(failure.run.job.document)
    classic_lines = shown.run.classic_lines
    is_hindered = observed.status is not RunStatus.RAN and not classic_lines and not failure.run.job.suite
    if (
        not program
        or not program.tree.body
        or is_hindered
        or (mistake.rule == "test-mismatch" and failure.run.job.suite)
    ):
        return []
    checking = _checking_lines(program, failure, mistake)
    if checking:
        failure = replace(failure, test=FoundTest())
    if not _is_worth_trying(session, program, failure, mistake):
        return []
    try:
        checks = judge.checks(observed, failure)
    except InconclusiveError:
        return []
    watched = replace(failure, run=replace(failure.run, outcome=checks[0].before))
    is_explained = mistake.is_explained and not checking
    plain = describe(watched, program.document) if is_explained else mistake
    explained_lines = (mistake.cause.line, mistake.effect.line) if is_explained else ()
    spectrum = [checks[0], *judge.spectrum(observed, failure)] if failure.run.job.suite else checks
    # The model has read the checked file alone.
    line_scores = None if any(not part.is_test for part in program.document.parts[1:]) else line_scores
    suspicion = {
        line: sum(priors.CLUES[clue] * degree for clue, degree in clues.items())
        + (priors.EXPLAINED if line in explained_lines else 0)
        + (priors.MODEL * log(line_scores.get(line, 0) + priors.LEAST_MODEL_SCORE) if line_scores else 0)
        for line, clues in clues_by_line(program, spectrum, plain.cause.line).items()
        if (not classic_lines or line in classic_lines)
        and line not in checking
        and not failure.run.job.is_test(line)
    }
    if not suspicion:
        return []
    trials = search(program, judge, checks, suspicion)
    revised = _Reviser(program, observed, failure).revised(
        mistake if is_explained else None, plain, suspicion, trials
    )
    helpful = tuple((each.change.line, each.change.kind, each.result.verdict.value) for each in trials)
    return [Candidate(revised, TrialEdits(shown.run, suspicion, helpful))]


def _checking_lines(program: Program, failure: Failure, mistake: Mistake) -> set[int]:
    """Return the lines that test the program, if the failure is a plain `assert` among them."""
    node = node_at(program.scopes, failure.run.outcome.frames[-1]) if mistake.rule == FAILED_ASSERT else None
    if failure.test or not node or not is_a_self_check(frame := program.scopes.frame_of(node)):
        return set()
    own = [each for each in program.scopes.placed if program.scopes.frame_of(each) is frame]
    # Where no function was called, what is tested lies beside the `assert`.
    if failure.run.outcome.seen.lines <= {each.lineno for each in own}:
        own = [each for each in own if isinstance(program.scopes.statement_of(each), ast.Assert)]
    return {each.lineno for each in own}


def _is_worth_trying(session: Session, program: Program, failure: Failure, mistake: Mistake) -> bool:
    if example_of(failure.test) and not failure.run.outcome.crash and USES_CHANCE.search(program.source):
        return False  # An edit may hit the expected number by luck.
    if mistake.variant == ON_IMPORT:
        return False  # Any edit that breaks the program's own start would let the tests pass.
    if mistake.is_explained and (not failure.test or failure.is_own_input):
        return False  # Without tests, no trial can tell more than the explanation does.
    if not failure.run.outcome.crash or mistake.rule == FAILED_ASSERT or mistake.is_cause_a_guess:
        return True
    modules = (module for node in program.scopes.nodes() for module in imported_modules(node))
    has_libraries = any(module.partition(".")[0] not in sys.stdlib_module_names for module in modules)
    # A file of tests can tell which of the lines that a value passed through is the wrong one.
    is_traced = (
        mistake.is_explained and mistake.cause.line != mistake.effect.line and not failure.run.job.suite
    )
    return not is_traced and not (session.runner.libraries and has_libraries)


@dataclass(frozen=True)
class _Reviser:
    """Puts what the trials showed into a failure's mistake."""

    program: Program
    observed: Observations
    failure: Failure

    def revised(
        self, mistake: Mistake | None, plain: Mistake, suspicion: Mapping[int, float], trials: Sequence[Trial]
    ) -> Mistake:
        """Return the mistake as the trials leave it. `mistake` explains the cause, and `plain` doesn't."""
        line, trial = likeliest_line(suspicion, trials)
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
    facts: dict[str, Fact] = {"lines": tuple(map(Line, lines))}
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
