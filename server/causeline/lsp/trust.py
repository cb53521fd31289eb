"""Whether a folder's programs may be run: what the editor stated at the start, or else what the user says."""

from collections.abc import Callable
from pathlib import Path

from causeline import Language
from causeline.config.settings.trust_store import TrustStore
from causeline.explain.catalogue import phrase
from causeline.lsp.questions import Ask, Reply, answer_in, yes_or_no


class Trust:
    """A folder of None stands for all the files that have none. Their answer lasts for this run only."""

    def __init__(
        self,
        store: TrustStore,
        ask: Ask,
        tell: Callable[[str], None],
        on_answer: Callable[[], None],
    ) -> None:
        self._store, self._ask, self._tell, self._on_answer = store, ask, tell, on_answer
        self.stated: bool | None = None
        self._answers: dict[Path | None, bool | None] = {}
        self._asked: set[Path | None] = set()

    def allows(self, folder: Path | None) -> bool:
        return self._answer(folder) is True

    def ask_if_unknown(self, folder: Path | None, language: Language) -> None:
        """Returns at once."""
        if self._answer(folder) is None and folder not in self._asked:
            self._asked.add(folder)
            text = phrase("trust.folder" if folder else "trust.unsaved", language, folder=str(folder))
            reply = self._ask(yes_or_no(text, "trust", language))
            reply.add_done_callback(lambda reply: self._hear(folder, reply, language))

    def _answer(self, folder: Path | None) -> bool | None:
        if self.stated is not None:
            return self.stated
        if folder not in self._answers:
            self._answers[folder] = self._store.answer(folder) if folder else None
        return self._answers[folder]

    def _hear(self, folder: Path | None, reply: Reply, language: Language) -> None:
        if (answer := answer_in(reply, "trust", language)) is None:
            return
        self._answers[folder] = answer
        try:
            if folder:
                self._store.keep(folder, answer)
        except OSError as error:
            place, reason = str(self._store.place), str(error.strerror)
            self._tell(phrase("trust.not-saved", language, place=place, reason=reason))
        self._on_answer()
