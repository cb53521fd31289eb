"""`causeline course check`: runs the reference solutions against the tests, and looks for slips."""

import argparse
from collections import Counter

from causeline.cli.arguments import add_python_option, add_run_option
from causeline.cli.course.options import add_course_argument, course_file_for, instructors_settings
from causeline.cli.exit_code import ExitCode
from causeline.cli.terminal import say
from causeline.config.course import load_course
from causeline.core import counted
from causeline.instructor.authoring.review import Remark, Weight, review

SUMMARY = "Run your reference solutions against the tests, and point out likely slips."
_WIDTH = max(map(len, Weight)) + 2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exits with 0 if there is no error, 1 if there is, and 2 if something can't be checked."
    add_course_argument(parser)
    add_run_option(parser)
    add_python_option(parser)
    parser.add_argument("--strict", action="store_true", help="exit with 1 for a warning too")


def run(arguments: argparse.Namespace) -> int:
    course_file = course_file_for(arguments.path)
    course = load_course(course_file, with_files=True)
    settings = instructors_settings(arguments)
    tally: Counter[Weight] = Counter()
    for index, assignment in enumerate(course.assignments):
        say(assignment.name)
        for remark in review(course, index, course_file, settings):
            _show(remark)
            tally[remark.weight] += 1
    if not course.assignments:
        _show(Remark(Weight.WARNING, f"{course_file} has no [[assignment]]."))
        tally[Weight.WARNING] += 1
    say("", _summary(len(course.assignments), tally))
    if tally[Weight.UNCHECKED]:
        return ExitCode.COULD_NOT_CHECK
    has_faults = tally[Weight.ERROR] or (arguments.strict and tally[Weight.WARNING])
    return ExitCode.ERRORS if has_faults else ExitCode.CLEAN


def _show(remark: Remark) -> None:
    say(f"  {remark.weight:<{_WIDTH}}{remark.text}", *(f"  {'':<{_WIDTH}}{line}" for line in remark.details))


def _summary(assignments: int, tally: Counter[Weight]) -> str:
    faults = [counted(tally[weight], weight) for weight in (Weight.ERROR, Weight.WARNING) if tally[weight]]
    if tally[Weight.UNCHECKED]:
        faults.append(f"{counted(tally[Weight.UNCHECKED], 'reference')} not run")
    return f"Checked {counted(assignments, 'assignment')}: {', '.join(faults) or 'nothing is wrong'}."
