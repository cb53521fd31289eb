"""What a stage has found, before it is put into words."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from causeline.core.document import Span
from causeline.core.taxonomy import Label

# The rules that only describe a failed run.
CRASH, ENDLESS_RUN, WRONG_ANSWER = "crash", "endless-run", "wrong-answer"
CLASSIC_EXERCISE, UNUSABLE_RESULT = "classic-exercise", "unusable-result"
FAILED_ASSERT = "failed-assert"
# The note on a real crash that no guarded run could repeat.
SEEN_ONLY = "own.seen-only"


class Certainty(StrEnum):
    """How sure a finding is. A `possible` one sets neither the file's label nor the exit code."""

    PROVEN = "proven"
    LIKELY = "likely"
    POSSIBLE = "possible"


@dataclass(frozen=True)
class Term:
    """A word of ours that the catalogue translates, where other facts are the student's own text."""

    key: str
    name: str = ""
    """The student's word for a gap in it, as in "an object of the class {name}"."""


@dataclass(frozen=True)
class Line:
    """A line of the program. A message names it as its reader counts: "line 3", or "line 3 of cell 2"."""

    number: int


Fact = str | int | Term | Line | tuple[Line, ...]


@dataclass(frozen=True)
class Note:
    """One more line of a story: a term of the catalogue, and the facts for its gaps."""

    key: str
    facts: Mapping[str, Fact] = field(default_factory=dict)


@dataclass(frozen=True)
class Edit:
    """A replacement that mends a slip which teaches nothing, such as a curly quote."""

    span: Span
    text: str


@dataclass(frozen=True, kw_only=True)
class Mistake:
    """A finding without words. `rule` and `variant` choose its message, and `facts` fill the gaps."""

    rule: str
    label: Label
    certainty: Certainty
    cause: Span
    effect: Span
    variant: str = ""
    facts: Mapping[str, Fact] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    """Sentences such as the test or input that shows the mistake. They follow the story at every depth."""
    steps: tuple[tuple[Span, Note], ...] = ()
    """What happened to the bad value, in order. They open the story."""
    fix: Note | None = None
    """The very change to make, shown only at the depth `fix`."""
    is_cause_a_guess: bool = False
    calls: tuple[Span, ...] = ()
    exception: str | None = None
    edits: tuple[Edit, ...] = ()
    hint: str = ""
    """The instructor's hint for the test that shows it."""
    leading_lines: Mapping[int, int] = field(default_factory=dict)
    """For each of its lines in a project's other files, the line of the checked file that leads there."""
    is_out_of_date: bool = False
    is_general: bool = False
    """Whether it only puts Python's message into plain words, so that a rule or a trial may tell more."""

    @classmethod
    def at(cls, place: Span, rule: str, label: Label, certainty: Certainty, **fields: Any) -> "Mistake":
        """Return a mistake that shows at the place of its cause."""
        return cls(rule=rule, label=label, certainty=certainty, cause=place, effect=place, **fields)

    @property
    def is_error(self) -> bool:
        """Whether the mistake is sure enough to give the file its label."""
        return self.certainty is not Certainty.POSSIBLE

    @property
    def is_explained(self) -> bool:
        """Whether it says why a run failed, and not only where."""
        plain = (CRASH, ENDLESS_RUN, WRONG_ANSWER, CLASSIC_EXERCISE, UNUSABLE_RESULT)
        return self.rule not in plain and not self.is_general

    def moved(self, move: Callable[[Span], Span]) -> "Mistake":
        """Return the mistake with each of its places moved. Its edits stay as they are."""
        return replace(
            self,
            cause=move(self.cause),
            effect=move(self.effect),
            calls=tuple(map(move, self.calls)),
            steps=tuple((move(place), note) for place, note in self.steps),
        )

    def shifted(self, lines: int) -> "Mistake":
        """Return the mistake as it is once its text has so many more lines above it."""
        return self.renumbered(lambda line: line + lines)

    def renumbered(self, number: Callable[[int], int]) -> "Mistake":
        """Return the mistake with a new number for each line, in its places and its facts."""

        def span(each: Span) -> Span:
            return replace(each, line=number(each.line), end_line=number(each.end_line))

        def fact(value: Fact) -> Fact:
            if isinstance(value, tuple):
                return tuple(Line(number(each.number)) for each in value)
            return Line(number(value.number)) if isinstance(value, Line) else value

        def note(each: Note) -> Note:
            return Note(each.key, {name: fact(value) for name, value in each.facts.items()})

        moved = self.moved(span)
        return replace(
            moved,
            facts=note(Note("", self.facts)).facts,
            notes=tuple(map(note, self.notes)),
            steps=tuple((place, note(each)) for place, each in moved.steps),
            fix=self.fix and note(self.fix),
            edits=tuple(Edit(span(edit.span), edit.text) for edit in self.edits),
            leading_lines={number(line): number(lead) for line, lead in self.leading_lines.items()},
        )
