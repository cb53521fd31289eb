"""Whether a folder's programs may be run: what the editor stated at the start, or else what the user says."""

from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path

from lsprotocol import types

from causeline import Language
from causeline.explain.catalogue import phrase
from causeline.layers.trust_store import TrustStore

Reply = Future[types.MessageActionItem | None]


class Trust:
    """A folder of None stands for all the files that have none. Their answer lasts for this run only."""

    def __init__(
        self,
        store: TrustStore,
        ask: Callable[[types.ShowMessageRequestParams], Reply],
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
            reply = self._ask(_question(folder, language))
            reply.add_done_callback(lambda reply: self._hear(folder, reply, language))

    def _answer(self, folder: Path | None) -> bool | None:
        if self.stated is not None:
            return self.stated
        if folder not in self._answers:
            self._answers[folder] = self._store.answer(folder) if folder else None
        return self._answers[folder]

    def _hear(self, folder: Path | None, reply: Reply, language: Language) -> None:
        # An editor that can't show questions replies with an error, which is as good as a dismissal.
        choice = None if reply.cancelled() or reply.exception() else reply.result()
        yes, no = _choices(language)
        if choice is None or choice.title not in (yes, no):
            return
        answer = self._answers[folder] = choice.title == yes
        try:
            if folder:
                self._store.keep(folder, answer)
        except OSError as error:
            place, reason = str(self._store.place), str(error.strerror)
            self._tell(phrase("trust.not-saved", language, place=place, reason=reason))
        self._on_answer()


def _choices(language: Language) -> tuple[str, str]:
    return phrase("trust.yes", language), phrase("trust.no", language)


def _question(folder: Path | None, language: Language) -> types.ShowMessageRequestParams:
    return types.ShowMessageRequestParams(
        types.MessageType.Info,
        phrase("trust.folder" if folder else "trust.unsaved", language, folder=str(folder)),
        [types.MessageActionItem(title) for title in _choices(language)],
    )
