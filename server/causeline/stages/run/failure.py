"""A run that may show a mistake of the student's."""

from dataclasses import dataclass, field

from causeline.config.course import CourseTest
from causeline.core import Certainty, Label
from causeline.core.candidate import Doubt
from causeline.core.clues import Clues
from causeline.sandbox import Ending, Run

ENDLESS = (Ending.OUT_OF_TIME, Ending.OUT_OF_MEMORY, Ending.TOO_MUCH_OUTPUT)


class OwnInput(CourseTest):
    """What the student typed to try the program. It is run as a test, but never called one."""

    was_seen: bool = False
    """The student has seen it crash, in a real run."""
    may_differ: bool = False
    """A replay's values may not be those of that run, and there is no telling."""


@dataclass(frozen=True)
class Failure:
    """A failed run. `test` is None in a rehearsal, and tests count from 1."""

    run: Run
    certainty: Certainty
    test: CourseTest | None = None
    number: int = 0
    is_general: bool = False
    """The failure is not particular to this test, so the test's hint would mislead."""
    doubt: Doubt | None = None
    crashes_skipped: int = 0
    is_repeatable: bool = True
    """False for a real run that no guarded one could repeat. Its outcome is then all there is to know."""
    clues: Clues = field(default_factory=dict)
    """For a crash that may be the fault of guessed input, the evidence by which the model decides."""

    @property
    def is_own_input(self) -> bool:
        return isinstance(self.test, OwnInput)

    @property
    def label(self) -> Label:
        return label_of(self.run)


def label_of(failed: Run) -> Label:
    crash = failed.outcome.crash
    return Label.of_exception(crash.exception) if crash else Label.LOGIC_ERROR
