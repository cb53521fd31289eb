"""What a run found that isn't repeated at each edit: one with libraries, a notebook's, or a real one."""

from dataclasses import dataclass, replace

from causeline.core import Conclusion, Document, Mistake, RunStatus
from causeline.core.mistake import SEEN_ONLY
from causeline.lsp.line_map import followed, place_of


@dataclass(frozen=True)
class LastRun:
    """`found` is the conclusion after that run, and `read` the one before it. Both follow the edits."""

    found: Conclusion
    read: Conclusion

    def after_edit(self, document: Document) -> "LastRun":
        return LastRun(followed(self.found, document)[0], followed(self.read, document)[0])

    def without_real_run(self) -> "LastRun":
        kept = [each for each in self.found.mistakes if not was_only_seen(each)]
        return replace(self, found=self.found.with_mistakes(kept))

    def added_to(self, fresh: Conclusion) -> Conclusion:
        """Return a conclusion with those mistakes of the last run that it couldn't check, as out of date."""
        if not self.found.mistakes or not fresh.diagnosis.run:
            return fresh
        found, read = (followed(each, fresh.document, fresh.project)[0] for each in (self.found, self.read))
        now = {place_of(each): each for each in fresh.mistakes}
        # What was read off the code, and no longer is, has been mended.
        mended = set(map(place_of, read.mistakes)) - now.keys()
        kept = [
            replace(each, is_out_of_date=True)
            for each in found.mistakes
            if (waits_for_a_run(fresh) or was_only_seen(each)) and place_of(each) not in mended
            if place_of(each) not in now or _is_surer(each, now[place_of(each)])
        ]
        replaced = set(map(place_of, kept))
        mistakes = [*(each for each in fresh.mistakes if place_of(each) not in replaced), *kept]
        mistakes.sort(key=lambda each: (not each.label.is_compile_error, not each.is_out_of_date))
        return replace(fresh, project=found.project).with_mistakes(mistakes) if kept else fresh


def waits_for_a_run(conclusion: Conclusion) -> bool:
    """Whether the program is run only when the student asks."""
    run, is_notebook = conclusion.diagnosis.run, conclusion.document.is_notebook
    status = run.status if run else None
    return status is RunStatus.NEEDS_LIBRARY or (is_notebook and status is RunStatus.NOT_ALLOWED)


def was_only_seen(mistake: Mistake) -> bool:
    """Whether it is a crash of the student's own run that no replay showed."""
    return any(note.key == SEEN_ONLY for note in mistake.notes)


def _is_surer(earlier: Mistake, now: Mistake) -> bool:
    return not now.exception and (earlier.certainty is not now.certainty or bool(earlier.exception))
