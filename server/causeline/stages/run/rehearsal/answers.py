"""What is typed in a rehearsal. It is kept between edits, few of which change what a program asks for."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from causeline.stages.run.rehearsal.guesses import Guesser, Style
from causeline.stages.run.rehearsal.inputs import Sites
from causeline.stages.run.rehearsal.shape import Shape, Use

_ANSWERS_A_SITE = 12

_Texts = tuple[str | None, ...]
Answers = tuple[tuple[int, _Texts], ...]
"""The successive answers for each line that reads. Line 0 stands for any unforeseen place."""


@dataclass(frozen=True)
class Questions:
    """The shapes that each line reads. Those of two programs are equal if only their lines differ."""

    lines: Sequence[int] = field(compare=False)
    shapes: Sequence[Sequence[Shape]] = field(compare=False)
    spelt_out: str

    @classmethod
    def at(cls, sites: Sites) -> "Questions":
        shapes = [*sites.shapes.values(), [Shape()]]
        return cls([*sites.shapes, 0], shapes, repr(shapes))

    def answers(self, style: Style) -> Answers:
        return tuple(zip(self.lines, _texts(self, style), strict=True))


@lru_cache(maxsize=64)
def _texts(questions: Questions, style: Style) -> tuple[_Texts, ...]:
    guesser, answers = Guesser(style), [list[str | None]() for _ in questions.shapes]
    for turn in range(_ANSWERS_A_SITE):
        for texts, shapes in zip(answers, questions.shapes, strict=True):
            for shape in shapes:
                texts += [guesser.line(shape, turn), *[None] * (Use.ALL_LINES in shape.uses)]
    return tuple(map(tuple, answers))
