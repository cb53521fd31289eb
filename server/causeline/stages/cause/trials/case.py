"""A failure as the trials see it, before any edit is made."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, replace

from causeline.core import Mistake, RunStatus
from causeline.core.candidate import Candidate
from causeline.core.mistake import FAILED_ASSERT
from causeline.sandbox import Session
from causeline.source.program import Program
from causeline.source.queries import imported_modules, node_at
from causeline.stages.cause.builtins.contents import is_a_self_check
from causeline.stages.cause.experiment import InconclusiveError
from causeline.stages.cause.trials.judging import Check, Judge
from causeline.stages.cause.trials.revising import Reviser
from causeline.stages.run.attempt import FoundTest, example_of
from causeline.stages.run.failure import Failure
from causeline.stages.run.observing import Observations
from causeline.stages.run.own_runs import USES_CHANCE
from causeline.stages.run.reporting import ON_IMPORT, describe


@dataclass(frozen=True)
class Case:
    checks: Sequence[Check]
    """What an edit must pass. The first is the one that fails."""
    spectrum: Sequence[Check]
    """The same tests, but each on its own."""
    effect: int
    """The line that crashed, or gave the wrong answer."""
    explained: tuple[int, ...]
    """The lines of the cause and of the effect, if a rule or a trace has explained the failure."""
    lines: Sequence[int]
    """The lines that may be the cause."""


def open_case(
    judge: Judge, program: Program, observed: Observations, shown: Candidate
) -> tuple[Case, Reviser] | None:
    """Return the case of a failure that is `shown`, with its reviser, or None if trials can tell nothing."""
    assert shown.run
    failure, mistake, classic_lines = observed.failure_of(shown), shown.mistake, shown.run.classic_lines
    job = failure.run.job
    is_hindered = observed.status is not RunStatus.RAN and not classic_lines and not job.suite
    if not program.tree.body or is_hindered or (mistake.rule == "test-mismatch" and job.suite):
        return None
    checking = _checking_lines(program, failure, mistake)
    if checking:
        failure = replace(failure, test=FoundTest())
    if not _is_worth_trying(judge.experiment.session, program, failure, mistake):
        return None
    try:
        checks = judge.checks(observed, failure)
    except InconclusiveError:
        return None
    watched = replace(failure, run=replace(failure.run, outcome=checks[0].before))
    explained = mistake if mistake.is_explained and not checking else None
    plain = describe(watched, program.document) if explained else mistake
    spectrum = [checks[0], *judge.spectrum(observed, failure)] if job.suite else checks
    left_out = checking | _lines_of_idle_functions(program, checks[0].before.seen.lines)
    lines = [
        line
        for line in sorted(program.nodes_on)
        if (not classic_lines or line in classic_lines) and line not in left_out and not job.is_test(line)
    ]
    named = (mistake.cause.line, mistake.effect.line) if explained else ()
    case = Case(checks, spectrum, plain.cause.line, named, lines)
    return (case, Reviser(program, observed, failure, plain, explained)) if lines else None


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
    has_libraries = any(module.partition(".")[0] not in program.python.standard_modules for module in modules)
    # A file of tests can tell which of the lines that a value passed through is the wrong one.
    is_traced = (
        mistake.is_explained and mistake.cause.line != mistake.effect.line and not failure.run.job.suite
    )
    return not is_traced and not (session.runner.libraries and has_libraries)


def _lines_of_idle_functions(program: Program, ran: frozenset[int]) -> set[int]:
    """Return the lines of functions that the failing run never entered. Missed branches stay suspects."""
    functions = (node for node in program.statements() if isinstance(node, ast.FunctionDef))
    bodies = (range(each.body[0].lineno, (each.end_lineno or 0) + 1) for each in functions)
    return {line for body in bodies if ran and ran.isdisjoint(body) for line in body}
