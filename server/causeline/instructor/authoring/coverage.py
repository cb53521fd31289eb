"""The lines of a reference that an assignment's own tests reach."""

from dataclasses import replace
from pathlib import Path

from causeline import Assignment, Settings
from causeline.config.course import Course
from causeline.core import Document
from causeline.instructor.authoring.programs import placed
from causeline.pipeline import ready_analysis
from causeline.sandbox import Job, Watch
from causeline.stages.run.attempt import job_for

_STEPS = 10_000_000
# Watching makes a program several times slower.
_SLOWDOWN = 10


def lines_reached(
    reference: Document, assignment: Assignment, folder: Path, settings: Settings, course: Course
) -> frozenset[int]:
    """Return the lines that run in any test, of whatever form. The reference must pass them all."""
    with placed(reference, assignment, folder, course) as (place, assignment):
        chosen = {"assignment": assignment, "course_file": None, "root": place.root}
        analysis = ready_analysis(replace(reference, path=place.program), settings.model_copy(update=chosen))
        session = analysis.session
        jobs = (_watched(job_for(test, session.job)) for test in analysis.course_tests())
        return frozenset[int]().union(*(session.run(job).outcome.seen.lines for job in jobs))


def _watched(job: Job) -> Job:
    return replace(
        job, watch=Watch(steps=_STEPS), limits=replace(job.limits, seconds=_SLOWDOWN * job.limits.seconds)
    )
