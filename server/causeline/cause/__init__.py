"""The cause stage: from the line where a run failed to the line to blame."""

import logging
from collections.abc import Sequence

from causeline.cause.data import blame_data, failure_after_repair
from causeline.cause.plain import blame_plain
from causeline.cause.scene import Scene, revisit
from causeline.document import Document
from causeline.mistake import Mistake
from causeline.run.failure import Failure
from causeline.run.reporting import describe
from causeline.run.session import Session

_MOST_REPAIRS = 4
_log = logging.getLogger(__name__)


def trace_causes(session: Session, failures: Sequence[Failure], plain: Sequence[Mistake]) -> list[Mistake]:
    """Each failure's mistake with its cause, then those that show only once the first is mended."""
    scenes = [revisit(session, failure, mistake) for failure, mistake in zip(failures, plain, strict=True)]
    mistakes = [_blame(scene) if scene else mistake for scene, mistake in zip(scenes, plain, strict=True)]
    scene, hidden = next(iter(scenes), None), list[Mistake]()
    while scene and len(hidden) < _MOST_REPAIRS:
        failure = failure_after_repair(session, scene, (hidden or mistakes[:1])[-1])
        if failure is None:
            break
        described = describe(failure, Document(failure.run.job.source))
        scene = revisit(session, failure, described)
        hidden.append(_blame(scene) if scene else described)
    by_cause: dict[int, Mistake] = {}
    for mistake in (*mistakes, *hidden):
        by_cause.setdefault(mistake.cause.line, mistake)
    return list(by_cause.values())


def _blame(scene: Scene) -> Mistake:
    for blame in (blame_data, blame_plain):
        try:
            if mistake := blame(scene):
                return mistake
        except Exception:
            _log.exception("%s failed", blame.__name__)
    return scene.plain
