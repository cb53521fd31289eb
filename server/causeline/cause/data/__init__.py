"""Causes in data-science scripts."""

from causeline.cause.data.mechanisms import leads_in
from causeline.cause.data.mending import Mended, confirm, mend
from causeline.cause.scene import Scene
from causeline.mistake import Mistake

__all__ = ["Mended", "blame_data", "confirm", "mend"]


def blame_data(scene: Scene) -> Mistake | None:
    """The best explanation that needs no further run, or None if the crash is not about library values."""
    return next((lead.mistake for lead in leads_in(scene) if not lead.needs_proof), None)
