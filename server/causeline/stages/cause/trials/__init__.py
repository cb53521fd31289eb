"""Trial edits: a small change that mends a failure shows which line causes it."""

from causeline.config.course import Assignment
from causeline.core.candidate import Candidate, TrialEdits
from causeline.sandbox import Session
from causeline.sandbox.other_python import python_of
from causeline.source.program import Program
from causeline.stages.cause.trials.case import open_case
from causeline.stages.cause.trials.edits import edits_of
from causeline.stages.cause.trials.judging import Judge
from causeline.stages.cause.trials.ranking import Ranking
from causeline.stages.cause.trials.search import run_trials, take_promising
from causeline.stages.run.observing import Observations

__all__ = ["Ranking", "try_edits"]

_MOST_LINES = 60
# pytest sets itself up anew for each edit.
_SLOWER_WITH_PYTEST = 4


def try_edits(
    session: Session,
    observed: Observations,
    shown: Candidate,
    seconds: float,
    ranking: Ranking | None = None,
    assignment: Assignment | None = None,
) -> list[Candidate]:
    """Return the best cause that trials worth `seconds` find for a failure that is `shown`, if any ran.

    Without a `ranking`, a fixed rule ranks lines and edits. No edit counts that the `assignment` forbids.
    """
    assert shown.run
    job, ranking = observed.failure_of(shown).run.job, ranking or Ranking()
    if job.suite and job.suite.runner == "pytest":
        seconds *= _SLOWER_WITH_PYTEST
    judge = Judge(session, seconds, assignment)
    program = Program.of(job.document, python_of(session.runner.interpreter))
    if not program or not (opened := open_case(judge, program, observed, shown)):
        return []
    case, reviser = opened
    suspicion = ranking.suspicion(program, case)
    edits = edits_of(program, case.checks, list(suspicion)[:_MOST_LINES])
    promise = ranking.promise(program, case, edits, suspicion)
    trials = take_promising(run_trials(program, judge, case.checks, list(promise)), promise, case.checks[0])
    line = ranking.cause(case, suspicion, trials, promise)
    revised = reviser.revised(line, trials)
    helpful = tuple(
        (each.change.line, each.change.kind, each.result.verdict.value) for each in trials if each.is_helpful
    )
    return [Candidate(revised, TrialEdits(shown.run, suspicion, helpful))]
