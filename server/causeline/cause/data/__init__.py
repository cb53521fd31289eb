"""Causes in data-science scripts."""

from causeline.cause.scene import Scene
from causeline.mistake import Mistake
from causeline.run.failure import Failure
from causeline.run.session import Session


def blame_data(scene: Scene) -> Mistake | None:
    return None


def failure_after_repair(session: Session, scene: Scene, mistake: Mistake) -> Failure | None:
    return None
