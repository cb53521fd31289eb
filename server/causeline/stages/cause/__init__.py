"""The cause stage: from the line where a run failed to the line to blame."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from causeline.core.cancel import CancelledError
from causeline.core.mistake import Mistake
from causeline.core.taxonomy import Label
from causeline.sandbox.session import Session
from causeline.stages.cause.builtins import blame_builtins
from causeline.stages.cause.crash_context import CrashContext, replay
from causeline.stages.cause.dataframes import blame_dataframes
from causeline.stages.cause.dataframes.repair import Repaired, confirm, mend
from causeline.stages.run.failure import Failure

_log = logging.getLogger(__name__)


def trace_causes(session: Session, failures: Sequence[Failure], plain: Sequence[Mistake]) -> list[Mistake]:
    """Each failure's mistake with its cause, then those that show only once the first is mended."""
    contexts = [replay(session, failure, mistake) for failure, mistake in zip(failures, plain, strict=True)]
    mended = _mend(session, contexts[0]) if contexts and contexts[0] else Repaired([], frozenset())
    mistakes = list(mended.mistakes)
    # What no longer fails once the first mistake is repaired was its echo, or has been explained by now.
    settled = mended.cleared | {mistake.effect.line for mistake in mistakes}
    for failure, context, mistake in list(zip(failures, contexts, plain, strict=True))[bool(mistakes) :]:
        if failure.test != failures[0].test or mistake.effect.line not in settled:
            mistakes.append(_confirm(session, context) if context else mistake)
    by_cause: dict[object, Mistake] = {}
    for mistake in mistakes:
        # One unknown name is one mistake, however many lines use it.
        is_name = mistake.label is Label.NAME_ERROR and mistake.exception
        by_cause.setdefault(mistake.exception if is_name else mistake.cause.line, mistake)
    return list(by_cause.values())


def _mend(session: Session, context: CrashContext) -> Repaired:
    with _contained():
        return mend(session, context, _blame)
    return Repaired([_blame(context)], frozenset())


def _confirm(session: Session, context: CrashContext) -> Mistake:
    with _contained():
        return confirm(session, context, _blame)
    return _blame(context)


@contextmanager
def _contained() -> Iterator[None]:
    try:
        yield
    except CancelledError:
        raise
    except Exception:
        _log.exception("Trying repairs failed")


def _blame(context: CrashContext) -> Mistake:
    for blame in (blame_dataframes, blame_builtins):
        try:
            if mistake := blame(context):
                return mistake
        except Exception:
            _log.exception("%s failed", blame.__name__)
    return context.plain
