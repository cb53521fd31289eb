"""Running the reference on many inputs, and its mutants on many tests, as batches of the sandbox."""

from collections.abc import Sequence
from dataclasses import replace

from causeline.config.course import CourseTest
from causeline.instructor.testgen.example import Input
from causeline.sandbox import Batch, Ending, Job, Outcome, Watch
from causeline.sandbox.session import Session
from causeline.stages.run.course_tests import job_for, passes

_LONGEST_OUTPUT = 4000  # bytes
_MOST_OVERRUNS = 2


def results(
    session: Session, inputs: Sequence[Input | CourseTest], steps: int, seconds: float
) -> list[Outcome]:
    """Return the reference's outcome on each input. It may take so many steps and seconds on each."""
    like = session.job
    jobs = [
        job_for(each, like) if isinstance(each, CourseTest) else replace(like, **vars(each))
        for each in inputs
    ]
    batch = Batch([like.source], [_limited(job, steps, seconds) for job in jobs])
    return session.runner.run_batch(batch, session.cancel)[0]


def failures(
    session: Session, sources: Sequence[str], tests: Sequence[tuple[CourseTest, int]], seconds: float
) -> list[set[int]]:
    """Return for each source the numbers of the tests that it fails. Each test comes with its most steps.

    A source is tried no further once two limits or guards stop it. A lost or blocked run counts neither way.
    """
    jobs = [_limited(job_for(test, session.job), steps, seconds) for test, steps in tests]
    return [
        {
            number
            for number, outcome in enumerate(outcomes)
            if outcome.ending not in (Ending.LOST, Ending.BLOCKED) and not passes(tests[number][0], outcome)
        }
        for outcomes in session.runner.run_batch(Batch(sources, jobs, _MOST_OVERRUNS), session.cancel)
    ]


def _limited(job: Job, steps: int, seconds: float) -> Job:
    limits = replace(job.limits, seconds=seconds, output=_LONGEST_OUTPUT)
    return replace(job, watch=Watch(steps=steps, coverage=True), limits=limits)
