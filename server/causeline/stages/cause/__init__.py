"""The cause stage: from the line where a run failed to the line to blame.

A crash is replayed with its values logged, and explained by `dataframes/`, `builtins/` or `patterns/`.
`trials/` looks for the cause of what those can't explain, such as a wrong answer.
"""

import logging
from collections.abc import Sequence
from dataclasses import replace

from causeline.core import CancelledError, Label, Mistake
from causeline.core.candidate import Candidate, Traced
from causeline.core.mistake import UNUSABLE_RESULT
from causeline.sandbox import Session
from causeline.stages.cause.builtins import blame_builtins
from causeline.stages.cause.crash_context import CrashContext, replay
from causeline.stages.cause.dataframes import blame_dataframes, is_echo
from causeline.stages.cause.dataframes.repair import Repaired, try_repairs
from causeline.stages.run.failure import Failure
from causeline.stages.run.observing import Observations

_log = logging.getLogger(__name__)


def trace_causes(session: Session, observed: Observations, failed: Sequence[Candidate]) -> list[Candidate]:
    """Explain each failed run, and add the mistakes that show only once the first is repaired."""
    first, *others = failed
    repaired = _explain(session, observed, first, looks_beyond=True)
    explanation, *beyond = repaired.mistakes
    found = [Candidate(explanation, Traced(first.run, settled_lines=repaired.settled_lines))]
    found += [Candidate(each, Traced(None)) for each in beyond]
    for each in others:
        is_same_test = observed.failure_of(each).test == observed.failure_of(first).test
        if is_same_test and each.mistake.effect.line in repaired.settled_lines:
            found.append(Candidate(each.mistake, Traced(each.run, is_cleared=True)))
        else:
            [later] = _explain(session, observed, each, looks_beyond=False).mistakes
            found.append(Candidate(later, Traced(each.run, is_cleared=is_echo(later, explanation))))
    return found


def explain_seen(failure: Failure, plain: Mistake) -> Mistake:
    """Explain a crash from the log that it came with, running nothing."""
    context = replay(None, failure, plain)
    return _blame(context) if context else plain


def _explain(session: Session, observed: Observations, failed: Candidate, *, looks_beyond: bool) -> Repaired:
    failure = observed.failure_of(failed)
    # A crash that doesn't recur is still explained, from its message and its code.
    ways = (
        replay(session, each, failed.mistake) for each in (failure, replace(failure, is_repeatable=False))
    )
    if not (context := next(filter(None, ways), None)):
        return Repaired([failed.mistake])
    if not context.failure.is_repeatable:
        return Repaired([_blame(context)])
    try:
        return try_repairs(session, context, _blame, looks_beyond=looks_beyond)
    except CancelledError:
        raise
    except Exception:
        _log.exception("Trying repairs failed")
        return Repaired([_blame(context)])


def _blame(context: CrashContext) -> Mistake:
    """Return the best explanation that needs no further run. One explainer's fault doesn't stop the other."""
    for blame in (blame_dataframes, blame_builtins):
        try:
            if (mistake := blame(context)) and not _blames_the_test(context, mistake):
                return mistake
        except Exception:
            _log.exception("%s failed", blame.__name__)
    return context.plain


def _blames_the_test(context: CrashContext, mistake: Mistake) -> bool:
    """Whether the explanation faults a test for what the code under test gave it."""
    is_own_slip = mistake.label in (Label.NAME_ERROR, Label.UNBOUND_LOCAL_ERROR)
    is_in_test = context.failure.run.job.is_test(mistake.cause.line)
    return is_in_test and context.plain.rule == UNUSABLE_RESULT and not is_own_slip
