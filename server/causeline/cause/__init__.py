"""The cause stage: from the line where a run failed to the line to blame."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from causeline.cancel import CancelledError
from causeline.cause.data import Mended, blame_data, confirm, mend
from causeline.cause.plain import blame_plain
from causeline.cause.scene import Scene, revisit
from causeline.mistake import Mistake
from causeline.run.failure import Failure
from causeline.run.session import Session
from causeline.taxonomy import Label

_log = logging.getLogger(__name__)


def trace_causes(session: Session, failures: Sequence[Failure], plain: Sequence[Mistake]) -> list[Mistake]:
    """Each failure's mistake with its cause, then those that show only once the first is mended."""
    scenes = [revisit(session, failure, mistake) for failure, mistake in zip(failures, plain, strict=True)]
    mended = _mend(session, scenes[0]) if scenes and scenes[0] else Mended([], frozenset())
    mistakes = list(mended.mistakes)
    # What no longer fails once the first mistake is repaired was its echo, or has been explained by now.
    settled = mended.cleared | {mistake.effect.line for mistake in mistakes}
    for failure, scene, mistake in list(zip(failures, scenes, plain, strict=True))[bool(mistakes) :]:
        if failure.test != failures[0].test or mistake.effect.line not in settled:
            mistakes.append(_confirm(session, scene) if scene else mistake)
    by_cause: dict[object, Mistake] = {}
    for mistake in mistakes:
        # One unknown name is one mistake, however many lines use it.
        is_name = mistake.label is Label.NAME_ERROR and mistake.exception
        by_cause.setdefault(mistake.exception if is_name else mistake.cause.line, mistake)
    return list(by_cause.values())


def _mend(session: Session, scene: Scene) -> Mended:
    with _contained():
        return mend(session, scene, _blame)
    return Mended([_blame(scene)], frozenset())


def _confirm(session: Session, scene: Scene) -> Mistake:
    with _contained():
        return confirm(session, scene, _blame)
    return _blame(scene)


@contextmanager
def _contained() -> Iterator[None]:
    try:
        yield
    except CancelledError:
        raise
    except Exception:
        _log.exception("Trying repairs failed")


def _blame(scene: Scene) -> Mistake:
    for blame in (blame_data, blame_plain):
        try:
            if mistake := blame(scene):
                return mistake
        except Exception:
            _log.exception("%s failed", blame.__name__)
    return scene.plain
