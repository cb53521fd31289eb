"""Running an assignment's tests on some source, without diagnosing it."""

from dataclasses import replace

from causeline.config.course import Assignment
from causeline.config.settings import Settings
from causeline.core import Cancel, Document
from causeline.pipeline import ready_analysis
from causeline.stages.run.attempt import Attempt
from causeline.stages.run.course_tests import run_test, run_tests

__all__ = ["Attempt", "run_assignment", "run_test"]


def run_assignment(
    assignment: Assignment, document: Document, settings: Settings | None = None, cancel: Cancel | None = None
) -> list[Attempt]:
    """Return one attempt for each test, also in a `file` or `folder`, with `has_passed` and `run.outcome`.

    `settings` give the run level, the interpreter and the folder that the program may read. Raises
    UnavailableError if nothing may or can be run. To try many sources, keep one `pipeline.session_for` and
    call `run_test(session, test, source=...)`.
    """
    settings = (settings or Settings()).model_copy(update={"assignment": assignment})
    analysis = ready_analysis(document, settings, cancel)
    # As it is written, without the repairs of any syntax errors.
    session = replace(analysis.session, job=replace(analysis.session.job, source=analysis.written.source))
    return run_tests(session, analysis.course_tests(), gives_up=False)
