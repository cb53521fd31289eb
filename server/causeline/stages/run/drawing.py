"""Chooses the run whose drawing is shown."""

from causeline.core import Drawing
from causeline.stages.run.observing import Observations


def drawing_in(observed: Observations) -> Drawing | None:
    """Return what was drawn up to the first failure, or else in the run that got furthest."""
    failed = [each.run for each in observed.failures if not each.doubt and not each.crashes_skipped]
    programs = [run for run in observed.runs if not run.job.call] or observed.runs
    furthest = sorted(programs, key=lambda run: -len(run.outcome.seen.lines))
    windows = (run.outcome.window for run in failed[:1] or furthest)
    return next((window.drawing for window in windows if window and window.drawing), None)
