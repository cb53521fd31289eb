"""Following lines, and what was found on them, from one version of a text into the next."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from causeline.core import Conclusion, Document, Label, Line, Mistake, Note

# Matching takes quadratic time, and the editor waits for it.
_MOST_LINES_TO_MATCH = 500


def changed_lines(old: Sequence[str], new: Sequence[str]) -> tuple[range, range]:
    """Return, for each text, the numbers of the lines between the start and the end that both share."""
    start = _shared_start(old, new)
    end = _shared_start(old[start:][::-1], new[start:][::-1])
    return range(start + 1, len(old) - end + 1), range(start + 1, len(new) - end + 1)


def _shared_start(old: Sequence[str], new: Sequence[str]) -> int:
    differences = (at for at, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    return next(differences, min(len(old), len(new)))


class LineMap:
    """Gives each old line its new number. `changed` are the old lines that were edited or deleted."""

    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        self._before, after = changed_lines(old, new)
        self._shift = len(new) - len(old)
        start = after.start
        was = [old[line - 1].rstrip() for line in self._before]
        now = [new[line - 1].rstrip() for line in after]
        blocks: Sequence[tuple[str, int, int, int, int]] = [("replace", 0, len(was), 0, len(now))]
        if max(len(was), len(now)) <= _MOST_LINES_TO_MATCH:
            blocks = SequenceMatcher(None, was, now, autojunk=False).get_opcodes()
        self._numbers: dict[int, int] = {}
        self.changed: set[int] = set()
        self.deleted: set[int] = set()
        for kind, first, end, new_first, new_end in blocks:
            for index in range(first, end):
                self._numbers[start + index] = start + min(
                    new_first + index - first, max(new_end - 1, new_first)
                )
                self.changed |= set() if kind == "equal" else {start + index}
                self.deleted |= {start + index} if kind == "delete" else set()

    def __call__(self, line: int) -> int:
        return self._numbers.get(line, line if line < self._before.start else line + self._shift)


def place_of(mistake: Mistake) -> tuple[Label, int]:
    """Return what tells whether two analyses have found the same mistake."""
    return mistake.label, mistake.effect.line


def lines_of(mistake: Mistake) -> set[int]:
    """Return the lines that a mistake is marked on, with those that lead to a place in another file."""
    spans = mistake.cause, mistake.effect
    leading = {mistake.leading_lines.get(span.line, span.line) for span in spans}
    return leading.union(*(range(span.line, span.end_line + 1) for span in spans))


def followed(
    conclusion: Conclusion, document: Document, project: Document | None = None, *, keeps_edited: bool = False
) -> tuple[Conclusion, LineMap]:
    """Return a conclusion as one about a newer text, without the mistakes whose lines have changed.

    The student's other files are taken to be as they were, unless there is a new `project`.
    """
    project = project or (conclusion.project and _with_first_file(conclusion.project, document))
    old, new = conclusion.project or conclusion.document, project or document
    number = LineMap(old.lines, new.lines)
    gone = number.deleted if keeps_edited else number.changed
    kept = (each for each in conclusion.mistakes if gone.isdisjoint(lines_of(each)))
    # A quick fix is only ever offered for the very text that was analysed.
    mistakes = [replace(each.renumbered(number).moved(new.clamp), edits=()) for each in kept]

    def note(each: Note) -> Note:
        lines = {
            name: Line(number(fact.number)) for name, fact in each.facts.items() if isinstance(fact, Line)
        }
        return Note(each.key, {**each.facts, **lines})

    diagnosis = conclusion.diagnosis
    if run := diagnosis.run:
        tests = (replace(t, place=t.place and new.line_span(number(t.place.line))) for t in run.tests)
        diagnosis = replace(diagnosis, run=replace(run, tests=tuple(tests)))
    test_notes = tuple(tuple(map(note, notes)) for notes in conclusion.test_notes)
    moved = replace(
        conclusion, document=document, project=project, diagnosis=diagnosis, test_notes=test_notes
    )
    return moved.with_mistakes(mistakes), number


def _with_first_file(project: Document, document: Document) -> Document:
    first, *others = project.parts
    shift = len(document.lines) - first.last_line
    parts = (replace(p, first_line=p.first_line + shift, last_line=p.last_line + shift) for p in others)
    text = "\n".join((*document.lines, *project.lines[first.last_line :]))
    return replace(document, text=text, parts=(replace(first, last_line=len(document.lines)), *parts))
