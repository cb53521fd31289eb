"""Turns a Moodle XML export of CodeRunner questions into a course folder."""

import glob
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

from causeline.config.course import COURSE_FILE, Course
from causeline.config.course.schema import FORMAT_VERSION
from causeline.config.course.writing import course_text
from causeline.instructor.moodle.conversion import Choices, Converted, UnconvertibleError, convert
from causeline.instructor.moodle.export import Question


@dataclass(frozen=True)
class LeftOut:
    name: str
    reason: str


@dataclass(frozen=True)
class Import:
    converted: tuple[Converted, ...]
    left_out: tuple[LeftOut, ...]

    def files(self) -> dict[str, bytes]:
        course = Course(
            version=FORMAT_VERSION,
            data=tuple(glob.escape(name) for each in self.converted for name in each.data),
            assignment=tuple(each.assignment for each in self.converted),
        )
        files = {name: content for each in self.converted for name, content in each.files.items()}
        return {**files, COURSE_FILE: course_text(course, ["Imported from Moodle CodeRunner."]).encode()}


def import_questions(questions: Sequence[Question], choices: Choices) -> Import:
    prototypes = {each.setting("coderunnertype"): each for each in questions if each.is_prototype}
    converted: dict[str, Converted] = {}
    left_out = []
    names: set[str] = set()
    for question in (each for each in questions if not each.is_prototype):
        # Moodle lets questions share a name, but a report tells assignments apart by theirs.
        candidates = (question.name if number == 1 else f"{question.name} ({number})" for number in count(1))
        name = next(each for each in candidates if each.casefold() not in names)
        names.add(name.casefold())
        try:
            result = convert(replace(question, name=name), prototypes, choices, converted)
        except UnconvertibleError as reason:
            left_out.append(LeftOut(name, str(reason)))
        else:
            converted[result.short_name] = result
    return Import(tuple(converted.values()), tuple(left_out))
