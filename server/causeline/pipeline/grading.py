"""Running an assignment's tests on some source, without diagnosing it."""

from causeline.config.course import Assignment
from causeline.config.settings import Settings
from causeline.core import Cancel, Document
from causeline.pipeline import session_for
from causeline.stages.run.course_tests import Attempt, run_test


def run_assignment(
    assignment: Assignment, document: Document, settings: Settings | None = None, cancel: Cancel | None = None
) -> list[Attempt]:
    """Return one attempt for each test, with `has_passed` and `run.outcome`.

    `settings` give the run level, the interpreter and the folder that the program may read. Raises
    UnavailableError if nothing may or can be run. To try many sources, keep one `pipeline.session_for` and
    call `run_test(session, test, source=...)`.
    """
    settings = (settings or Settings()).model_copy(update={"assignment": assignment})
    session = session_for(document, settings, cancel)
    return [Attempt(number, test, run_test(session, test)) for number, test in enumerate(assignment.tests, 1)]
