"""A finding's places when it crosses files: where they really are, and how another file names them."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from causeline.core import Document, Finding, Label, Language, Place, Span, printable
from causeline.explain.catalogue import load_catalogue, phrase
from causeline.source.project.layout import real_path

FileLine = tuple[Path | None, int]


def real_place(span: Span, checked: Document) -> Place:
    return span.inside or Place(checked, span)


def file_line(span: Span, checked: Document) -> FileLine:
    """Return a span's real file and line, to compare. Spans are equal whatever lies `inside` them."""
    place = real_place(span, checked)
    return place.document.path and real_path(place.document.path), place.span.line


def spans_of(finding: Finding) -> tuple[Span, ...]:
    return (finding.cause, finding.effect, *finding.calls, *(step.place for step in finding.steps))


def moved(finding: Finding, move: Callable[[Span], Span]) -> Finding:
    return replace(
        finding,
        cause=move(finding.cause),
        effect=move(finding.effect),
        calls=tuple(map(move, finding.calls)),
        steps=tuple(replace(step, place=move(step.place)) for step in finding.steps),
    )


@dataclass(frozen=True)
class Identity:
    """What tells a mistake from others, whichever file was being checked when it was found."""

    label: Label
    cause: FileLine
    effect: FileLine
    is_cause_a_guess: bool

    @classmethod
    def of(cls, finding: Finding, checked: Document) -> "Identity":
        cause, effect = file_line(finding.cause, checked), file_line(finding.effect, checked)
        return cls(finding.label, cause, effect, finding.is_cause_a_guess)

    def matches(self, other: "Identity") -> bool:
        """Whether both have one line to change, or are one failure whose cause each may guess differently."""
        is_guessed = self.is_cause_a_guess or other.is_cause_a_guess
        is_one_failure = (self.label, self.effect) == (other.label, other.effect)
        return self.cause == other.cause or (is_guessed and is_one_failure)


def path_beside(other: Document, checked: Document) -> Path:
    """Return the path of another file of the project, written as the checked file's own is."""
    assert other.path and checked.path
    steps = os.path.relpath(other.path, os.path.realpath(checked.path.parent))
    path = Path(os.path.normpath(checked.path.parent / steps))
    # Going up from a linked folder leads somewhere else.
    return path if real_path(path) == other.path else other.path


def file_name(other: Document, checked: Document) -> str:
    """Return another file's name, with its folder where the name alone wouldn't tell which it is."""
    assert other.path and checked.path
    is_unclear = other.path.name in (checked.path.name, "__init__.py")
    return printable("/".join(other.path.parts[-2 if is_unclear else -1 :]))


def file_and_line(path: str, place: Place, language: Language) -> str:
    """Return a place as a terminal writes it, such as "sums.py:3", or with its cell in a notebook."""
    cell, line = place.document.line_in_cell(place.span.line)
    return phrase("notebook.place", language, path=path, cell=cell, line=line) if cell else f"{path}:{line}"


def line_name(place: Place, checked: Document, language: Language) -> str:
    """Return words such as "line 3 of helpers.py"."""
    terms, (cell, line) = load_catalogue(language).terms, place.document.line_in_cell(place.span.line)
    key = "line.in-notebook" if cell else "line.in-file"
    return terms[key].format(file=file_name(place.document, checked), cell=cell, line=line)
