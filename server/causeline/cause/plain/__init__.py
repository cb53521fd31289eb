"""Causes of crashes on Python's own values."""

from causeline.cause.scene import Scene
from causeline.mistake import Mistake


def blame_plain(scene: Scene) -> Mistake | None:
    return None
