"""Which findings wait for a pause in typing. A half-typed line is a syntax error, but not yet a mistake."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from causeline import Certainty, Document, Finding

PAUSE_SECONDS = 0.8
LONG_PAUSE_SECONDS = 5.0
# Enter between brackets makes three lines. Anything larger was pasted or reloaded, not typed.
_MOST_TYPED_LINES = 3


@dataclass(frozen=True)
class Typing:
    """The lines of the last edit, and the lines where the student can already see a syntax error."""

    edited: frozenset[int] = frozenset()
    marked: frozenset[int] = frozenset()

    def holds_back(self, finding: Finding) -> bool:
        lines = _syntax_error_lines([finding])
        return bool(lines & self.edited) and not lines & self.marked

    def looks_unfinished(self, findings: Iterable[Finding]) -> bool:
        """Whether Python can't read the text, or the line being typed has an error, as `retu` has."""
        errors = (each for each in findings if each.certainty is not Certainty.POSSIBLE)
        return any(each.label.is_compile_error or each.effect.line in self.edited for each in errors)

    def showing(self, findings: Iterable[Finding]) -> "Typing":
        return replace(self, marked=_syntax_error_lines(findings))

    def paused(self) -> "Typing":
        return replace(self, edited=frozenset())

    def after_edit(self, old: Document, new: Document) -> "Typing":
        before, after = changed_lines(old.lines, new.lines)
        shift = after.stop - before.stop
        marked = {line if line < before.start else line + shift for line in self.marked if line not in before}
        if any(line in before for line in self.marked):
            marked.update(after)
        return Typing(_typed_lines(old, new, before, after), frozenset(marked))


def _syntax_error_lines(findings: Iterable[Finding]) -> frozenset[int]:
    return frozenset(
        line
        for finding in findings
        if finding.label.is_compile_error
        for span in (finding.cause, finding.effect)
        for line in range(span.line, span.end_line + 1)
    )


def changed_lines(old: Sequence[str], new: Sequence[str]) -> tuple[range, range]:
    """Return, for each text, the numbers of the lines between the start and the end that both share."""
    start = _shared_start(old, new)
    end = _shared_start(old[start:][::-1], new[start:][::-1])
    return range(start + 1, len(old) - end + 1), range(start + 1, len(new) - end + 1)


def _shared_start(old: Sequence[str], new: Sequence[str]) -> int:
    differences = (at for at, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    return next(differences, min(len(old), len(new)))


def _typed_lines(old: Document, new: Document, before: range, after: range) -> frozenset[int]:
    untouched = {old.lines[line - 1] for line in before}
    typed = {line for line in after if new.lines[line - 1] not in untouched}
    if len(typed) > _MOST_TYPED_LINES:
        return frozenset()
    if typed and not any(new.lines[line - 1].strip() for line in typed):
        # Enter was pressed at the end of the line above, which may be an `if` that has no body yet.
        above = (line for line in range(after.start - 1, 0, -1) if new.lines[line - 1].strip())
        typed.add(next(above, after.start))
    return frozenset(typed)
