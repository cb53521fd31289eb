"""Programs on their way to becoming samples."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from causeline.core.taxonomy import Label
from models.recipe.labelling import Test, Verdict, label_program


@dataclass(frozen=True)
class Specimen:
    """A program to run. `history` names what was done to it, and `lines` are those of its mistakes."""

    problem: str
    code: str
    tests: tuple[Test, ...]
    prelude: str = ""
    libraries: bool = False
    is_exercise: bool = False
    history: str = ""
    lines: tuple[int, ...] = ()


@dataclass(frozen=True)
class Bred:
    """A specimen that was run, with the kind of each of its mistakes. The one that was met comes first."""

    specimen: Specimen
    kinds: tuple[Label, ...] = ()
    effect_line: int | None = None

    @property
    def label(self) -> Label:
        return self.kinds[0] if self.kinds else Label.NO_ERROR


Judge = Callable[[Sequence[Specimen]], Iterable[Verdict]]


def label_specimen(specimen: Specimen) -> Verdict:
    return label_program(specimen.code, specimen.tests, specimen.prelude, specimen.libraries)
