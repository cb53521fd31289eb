"""What `causeline report` settles first: the course, and whether programs may run."""

import argparse
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from causeline import Assignment, Settings
from causeline.cli.settings import flags, remarks_on, system_language
from causeline.config.course import COURSE_FILE, Course, load_course
from causeline.config.course.on_disk import with_pairs
from causeline.config.settings.resolver import Overrides, Source, resolve
from causeline.core import Depth, RunLevel, UnavailableError, near_word
from causeline.sandbox import Runner, find_interpreter

_NOT_RUN = "So this report has only what can be read off the code: no tests, and few of the crashes."


@dataclass(frozen=True)
class Setup:
    settings: Settings
    course_file: Path | None
    course: Course | None
    chosen: Assignment | None
    is_confined: bool
    warnings: tuple[str, ...]
    questions: Mapping[int, Assignment]
    """The assignments that `--question` gives to a quiz's columns."""

    @property
    def assignments(self) -> tuple[Assignment, ...]:
        return (self.chosen,) if self.chosen else self.course.assignments if self.course else ()


def set_up(arguments: argparse.Namespace) -> Setup:
    """Load the course, resolve the settings, and decide whether programs may run. Raises UnavailableError."""
    course_file = arguments.course
    if course_file and course_file.is_dir():
        course_file /= COURSE_FILE
    course = load_course(course_file, with_files=True) if course_file else None
    if not course and arguments.assignment is not None:
        raise UnavailableError("--assignment needs --course too.")
    if not course and arguments.question:
        raise UnavailableError("--question needs --course too.")
    questions = {number: _named(name, course) for number, name in arguments.question} if course else {}
    chosen = _named(arguments.assignment, course) if course and arguments.assignment is not None else None
    for assignment in course.assignments if course else ():  # An unreadable pair stops it before the wait.
        with_pairs(assignment, course_file.parent.resolve())

    # The course's limits are for its students. Only what it says of their programs holds here.
    defaults = {"language": (course and course.language) or system_language("utf-8"), "run": RunLevel.ALWAYS}
    resolved = resolve(Overrides(Source.FLAG, flags(arguments) | {"depth": Depth.EXPLAIN}, defaults), None)
    settings, warnings = resolved.settings, list(remarks_on(arguments, resolved))
    if settings.problem:
        raise UnavailableError(settings.problem)
    if course:
        added = {key: getattr(settings, key) + getattr(course, key) for key in ("rules_off", "predefined")}
        settings = settings.model_copy(update=added)

    find_interpreter(settings.python)
    is_confined = settings.run is not RunLevel.NEVER and can_confine(settings.python)
    if settings.exam:
        warnings.append("This computer's settings turn exam mode on, so only syntax errors are reported.")
    elif settings.run is RunLevel.NEVER:
        warnings.append(f"No program was run, as the run level is 'never'. {_NOT_RUN}")
    elif not is_confined and not arguments.run_unconfined:
        settings = settings.model_copy(update={"run": RunLevel.NEVER})
        warnings.append(
            f"No program was run, as this system can't confine other people's code. {_NOT_RUN} For the full "
            "report use Linux, which may be in WSL 2, a container or a virtual machine. If you trust every "
            "program, --run-unconfined runs them here."
        )
    elif not is_confined and resolved.chosen["run"].source is Source.DEFAULT:
        # Only the system can hold back a compiled library.
        settings = settings.model_copy(update={"run": RunLevel.SAFE})
    return Setup(settings, course_file, course, chosen, is_confined, tuple(warnings), questions)


def can_confine(python: Path | None) -> bool:
    with Runner(find_interpreter(python), libraries=False) as runner:
        guards = runner.guards()
    return bool(guards.landlock) and guards.seccomp


def _named(name: str, course: Course) -> Assignment:
    by_name = {each.name.casefold(): each for each in reversed(course.assignments)}
    if assignment := by_name.get(name.strip().casefold()):
        return assignment
    names = [each.name for each in course.assignments]
    near = near_word(name, names)
    remedy = f"Did you mean '{near}'?" if near else f"It has: {', '.join(names) or 'none'}."
    raise UnavailableError(f"The course has no assignment named '{name}'. {remedy}")
