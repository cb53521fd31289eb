"""Whether a folder's programs may be run: what the editor stated at the start, or else what the user says."""

from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path

from lsprotocol import types

from causeline.lsp.trust_store import TrustStore
from causeline.words import printable

YES, NO = "Run them", "Don't run them"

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

    def ask_if_unknown(self, folder: Path | None) -> None:
        """Returns at once."""
        if self._answer(folder) is None and folder not in self._asked:
            self._asked.add(folder)
            self._ask(_question(folder)).add_done_callback(lambda reply: self._hear(folder, reply))

    def _answer(self, folder: Path | None) -> bool | None:
        if self.stated is not None:
            return self.stated
        if folder not in self._answers:
            self._answers[folder] = self._store.answer(folder) if folder else None
        return self._answers[folder]

    def _hear(self, folder: Path | None, reply: Reply) -> None:
        # An editor that can't show questions replies with an error, which is as good as a dismissal.
        choice = None if reply.cancelled() or reply.exception() else reply.result()
        if choice is None or choice.title not in (YES, NO):
            return
        answer = self._answers[folder] = choice.title == YES
        try:
            if folder:
                self._store.keep(folder, answer)
        except OSError as error:
            self._tell(
                f"Your answer can't be saved in {self._store.place} ({error.strerror}), "
                "so you will be asked again next time."
            )
        self._on_answer()


def _question(folder: Path | None) -> types.ShowMessageRequestParams:
    programs = f"the programs in {printable(str(folder))}" if folder else "programs that aren't saved yet"
    return types.ShowMessageRequestParams(
        types.MessageType.Info,
        f"Causeline finds more errors by running your code as you type. May it run {programs}? "
        "Agree only if you wrote them, or trust whoever did.",
        [types.MessageActionItem(YES), types.MessageActionItem(NO)],
    )
