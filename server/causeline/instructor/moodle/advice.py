"""Finds the options with which a question would be imported, by trying them."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

from causeline import Settings
from causeline.instructor.moodle.cases import UnconvertibleError
from causeline.instructor.moodle.conversion import Choices, convert
from causeline.instructor.moodle.export import Question
from causeline.instructor.moodle.templates import BUILT_IN
from causeline.instructor.moodle.trying import Tried, tried
from causeline.source.compiler import tree_of

_PLAIN, _ECHOING = "--like-python3", "--like-python3-w-input"


@dataclass
class Adviser:
    questions: Sequence[Question]
    prototypes: Mapping[str, Question]
    choices: Choices
    settings: Settings
    _likes: dict[str, str] = field(default_factory=dict)

    def advice_on(self, question: Question) -> str:
        """Return a sentence with the fewest options that make the question work, or "" if none do."""
        for options, choices in self._alternatives(question):
            if found := self._working(question, choices):
                if found.trial and found.trial.has_passed:
                    return f"Its model answer passes with {options}."
                return f"With {options} it is imported, but untried."
        return ""

    def _alternatives(self, question: Question) -> Iterator[tuple[str, Choices]]:
        kind, given = question.setting("coderunnertype"), self.choices
        # The built-in types need no option, and only Python is like python3.
        has_own_type = kind and kind not in BUILT_IN and _looks_like_python(question)
        likes = ["", self._like(kind)] if has_own_type else [""]
        for answers, like, templates in product((False, True), likes, (False, True)):
            choices = replace(given, answers=given.answers or answers, templates=given.templates or templates)
            options = [f"{like} {shlex.quote(kind)}"] * bool(like)
            options += ["--with-templates"] * templates + ["--with-answers"] * answers
            if options:
                yield " ".join(options), _as_type(choices, kind, like) if like else choices

    def _like(self, kind: str) -> str:
        """Return the option under which the most questions of a type work, as it holds for all of them."""
        if kind not in self._likes:
            typing = [
                each
                for each in self.questions
                if each.setting("coderunnertype") == kind and any(case.stdin for case in each.cases)
            ]

            def merit(like: str) -> int:
                found = (self._working(each, _as_type(self.choices, kind, like)) for each in typing)
                return sum(bool(each and each.trial and each.trial.has_passed) for each in found)

            plain, echoing = merit(_PLAIN), merit(_ECHOING)
            is_echoing = echoing > plain or (echoing == plain == 0 and any(map(_shows_its_input, typing)))
            self._likes[kind] = _ECHOING if is_echoing else _PLAIN
        return self._likes[kind]

    def _working(self, question: Question, choices: Choices) -> Tried | None:
        try:
            converted = convert(question, self.prototypes, choices, ())
        except UnconvertibleError:
            return None
        found = tried(converted, choices, self.settings)
        has_lost_all = question.cases and not (found.converted.assignment.tests or converted.hidden_left_out)
        return None if found.has_failed or has_lost_all else found


def _as_type(choices: Choices, kind: str, like: str) -> Choices:
    plain, echoing = {*choices.python3_types} - {kind}, {*choices.echoing_types} - {kind}
    (echoing if like == _ECHOING else plain).add(kind)
    return replace(choices, python3_types=plain, echoing_types=echoing)


def _looks_like_python(question: Question) -> bool:
    if answer := question.setting("answer"):
        return tree_of(answer) is not None
    return "py" in question.setting("coderunnertype").lower()


def _shows_its_input(question: Question) -> bool:
    """Whether each line that is typed ends a line of the expected output."""
    return all(
        f"{line.rstrip()}\n" in f"{case.expected}\n"
        for case in question.cases
        for line in case.stdin.splitlines()
    )
