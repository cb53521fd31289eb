"""Turns a Moodle XML export of CodeRunner questions into a course folder."""

import glob
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

from causeline import Settings
from causeline.config.course import COURSE_FILE, Course
from causeline.config.course.schema import FORMAT_VERSION
from causeline.config.course.writing import course_text
from causeline.instructor.moodle.advice import Adviser
from causeline.instructor.moodle.cases import UnconvertibleError
from causeline.instructor.moodle.conversion import Choices, convert
from causeline.instructor.moodle.export import Question
from causeline.instructor.moodle.trying import Tried, tried


@dataclass(frozen=True)
class LeftOut:
    name: str
    reason: str


@dataclass(frozen=True)
class Import:
    questions: tuple[Tried, ...]
    left_out: tuple[LeftOut, ...]
    advice: Mapping[str, str]
    """By name, for the questions that are left out or whose model answer fails: a sentence, or nothing."""

    def files(self) -> dict[str, bytes]:
        converted = [each.converted for each in self.questions]
        course = Course(
            version=FORMAT_VERSION,
            data=tuple(glob.escape(name) for each in converted for name in each.data),
            assignment=tuple(each.assignment for each in converted),
        )
        files = {name: content for each in converted for name, content in each.files.items()}
        return {**files, COURSE_FILE: course_text(course, ["Imported from Moodle CodeRunner."]).encode()}


def import_questions(questions: Sequence[Question], choices: Choices, settings: Settings) -> Import:
    prototypes = {each.setting("coderunnertype"): each for each in questions if each.is_prototype}
    exercises = [each for each in questions if not each.is_prototype]
    adviser = Adviser(exercises, prototypes, choices, settings)
    converted: dict[str, Tried] = {}
    left_out, advice = [], {}
    names: set[str] = set()
    for question in exercises:
        # Moodle lets questions share a name, but a report tells assignments apart by theirs.
        candidates = (question.name if number == 1 else f"{question.name} ({number})" for number in count(1))
        name = next(each for each in candidates if each.casefold() not in names)
        names.add(name.casefold())
        try:
            result = tried(
                convert(replace(question, name=name), prototypes, choices, converted), choices, settings
            )
        except UnconvertibleError as reason:
            left_out.append(LeftOut(name, str(reason)))
            advice[name] = adviser.advice_on(question)
        else:
            converted[result.converted.short_name] = result
            advice[name] = adviser.advice_on(question) if result.has_failed else ""
    return Import(tuple(converted.values()), tuple(left_out), advice)
