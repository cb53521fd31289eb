"""Which conclusion is on show, so that marks hold steady while the text changes under them.

While the student types, nothing new appears: the marks follow their lines, and go once they are mended.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from causeline.core import Conclusion, Document, Label, Mistake, RunStatus, RunSummary
from causeline.lsp.line_map import followed, lines_of, place_of
from causeline.lsp.typing import is_settled


@dataclass(frozen=True)
class Marks:
    shown: Conclusion | None = None
    is_held: bool = False
    """`shown` is an earlier text's conclusion, moved along with the edits."""
    edited: frozenset[int] = frozenset()
    """The lines that have changed under it."""

    def after_edit(self, document: Document, typed: range) -> "Marks":
        if not self.shown:
            return self
        shown, number = followed(self.shown, document, keeps_edited=bool(typed))
        return Marks(shown, True, frozenset(map(number, self.edited | (number.changed - number.deleted))))

    def with_answer(self, fresh: Conclusion, *, is_typing: bool, is_last: bool) -> "Marks":
        """Take in a conclusion about the present text, as far as that is calm."""
        if not (held := self.shown):
            return Marks(fresh)
        has_run = is_last or fresh.diagnosis.run is not None
        if not is_typing:
            # An early answer that has nothing new would only make the run's findings blink.
            is_early = not is_last and _places(fresh.mistakes) <= _places(held.mistakes)
            would_blink = any(not each.label.is_compile_error for each in held.mistakes)
            return self._without_mended(fresh, has_run) if is_early and would_blink else Marks(fresh)
        return (
            Marks(fresh) if has_run and not _has_news(fresh, held) else self._without_mended(fresh, has_run)
        )

    def with_left_line(self, settled: Conclusion, line: int, document: Document) -> "Marks":
        """Add the mistakes of the text as it was when a line was left, if no more typing can mend them."""
        known = _places(self.shown.mistakes if self.shown else ())
        news = [each for each in settled.mistakes if is_settled(each, settled.document, line)]
        if _places(followed(settled.with_mistakes(news), document)[0].mistakes) <= known:
            return self
        moved, number = followed(settled, document)
        known |= {(each.label, number(each.effect.line)) for each in news}
        return Marks(moved.with_mistakes([each for each in moved.mistakes if place_of(each) in known]), True)

    def without_mended_in(self, earlier: Conclusion, document: Document) -> "Marks":
        """Take away the marks that an earlier text had mended, as the present one's answer may be put off."""
        if not self.shown or not self.is_held:
            return self
        moved, _ = followed(earlier, document, keeps_edited=True)
        shown = self.with_answer(moved, is_typing=True, is_last=False).shown
        return (
            replace(self, shown=shown) if shown and len(shown.mistakes) < len(self.shown.mistakes) else self
        )

    def _without_mended(self, fresh: Conclusion, has_run: bool) -> "Marks":
        """Keep what is on show. A mark on an edited line stays only if the new text has it too."""
        assert self.shown
        now, kept = {place_of(each): each for each in fresh.mistakes}, []
        for each in self.shown.mistakes:
            is_read_off = each.label.is_compile_error
            if self.edited.isdisjoint(lines_of(each)) and not (is_read_off and _compiles(fresh)):
                kept.append(each)
            elif (again := now.get(place_of(each))) and _compiles(fresh) != is_read_off:
                is_alike = is_read_off or (has_run and fresh.project == self.shown.project)
                kept.append(again if is_alike and again.certainty is each.certainty else each)
            elif not has_run and not is_read_off and _compiles(fresh):
                kept.append(each)  # Only a run can tell.
        return replace(self, shown=self.shown.with_mistakes(kept), is_held=True)


def _compiles(conclusion: Conclusion) -> bool:
    return not conclusion.diagnosis.label.is_compile_error


def _places(mistakes: Iterable[Mistake]) -> set[tuple[Label, int]]:
    return set(map(place_of, mistakes))


def looks(conclusion: Conclusion) -> set[object]:
    """Return what a student sees of a conclusion's marks at a glance, to compare."""
    return {(*place_of(each), each.certainty, each.cause.line) for each in conclusion.mistakes}


def _has_news(fresh: Conclusion, held: Conclusion) -> bool:
    """Whether showing it would add or change a mark or, with nothing mended, change the status bar."""
    if not looks(fresh) <= looks(held):
        return True
    now, before = fresh.diagnosis.run, held.diagnosis.run
    return len(fresh.mistakes) == len(held.mistakes) and bool(now and before and _is_worse(now, before))


def _is_worse(now: RunSummary, before: RunSummary) -> bool:
    if now.status in (RunStatus.NEEDS_LIBRARY, RunStatus.NOT_ALLOWED) and before.status is RunStatus.RAN:
        return False  # The last run was made on request, and is now out of date.
    has_changed = (now.status, now.is_complete) != (before.status, before.is_complete)
    return has_changed or now.tests_passed < before.tests_passed
