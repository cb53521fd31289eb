"""Yes-or-no questions to the user: whether to trust a folder, and whether to allow what a course requests."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path

from lsprotocol import types

from causeline import Language
from causeline.config.settings.answers import Request, TrustStore, users_answers
from causeline.explain.catalogue import phrase

Reply = Future[types.MessageActionItem | None]
Ask = Callable[[types.ShowMessageRequestParams], Reply]


def yes_or_no(text: str, topic: str, language: Language) -> types.ShowMessageRequestParams:
    """Return a question whose buttons are the catalogue's phrases `yes` and `no` of the `topic`."""
    buttons = [types.MessageActionItem(phrase(f"{topic}.{key}", language)) for key in ("yes", "no")]
    return types.ShowMessageRequestParams(types.MessageType.Info, text, buttons)


def answer_in(
    reply: Reply | asyncio.Future[types.MessageActionItem | None], topic: str, language: Language
) -> bool | None:
    """Whether the reply is a yes. None if it was dismissed, or if the editor can't show questions."""
    choice = None if reply.cancelled() or reply.exception() else reply.result()
    answers = {phrase(f"{topic}.yes", language): True, phrase(f"{topic}.no", language): False}
    return answers.get(choice.title) if choice else None


class Trust:
    """Whether a folder's programs may be run: what the editor stated at the start, else the user's answer.

    A folder of None stands for all the files that have none. Their answer lasts for this run only.
    """

    def __init__(
        self, store: TrustStore, ask: Ask, tell: Callable[[str], None], on_answer: Callable[[], None]
    ) -> None:
        self._store, self._ask, self._tell, self._on_answer = store, ask, tell, on_answer
        self.stated: bool | None = None
        self._answers: dict[Path | None, bool | None] = {}
        self._asked: set[Path | None] = set()

    def allows(self, folder: Path | None) -> bool:
        return self._answer(folder) is True

    def ask_if_unknown(self, folder: Path | None, language: Language) -> None:
        """Ask about a folder that has no answer, without waiting for the reply."""
        if self._answer(folder) is None and folder not in self._asked:
            self._asked.add(folder)
            text = phrase("trust.folder" if folder else "trust.unsaved", language, folder=str(folder))
            reply = self._ask(yes_or_no(text, "trust", language))
            reply.add_done_callback(lambda reply: self._on_reply(folder, reply, language))

    def _answer(self, folder: Path | None) -> bool | None:
        if self.stated is not None:
            return self.stated
        if folder not in self._answers:
            self._answers[folder] = self._store.answer(folder) if folder else None
        return self._answers[folder]

    def _on_reply(self, folder: Path | None, reply: Reply, language: Language) -> None:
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


class CourseRequests:
    """Asks the user, once, about what a course requests."""

    def __init__(self, ask: Ask, tell: Callable[[str], None], on_answer: Callable[[], None]) -> None:
        self._ask, self._tell, self._on_answer = ask, tell, on_answer
        self._asked: list[Request] = []

    def ask_if_new(self, request: Request, language: Language) -> None:
        """Ask, without waiting for the reply. A dismissed question comes back at the server's next start."""
        if request not in self._asked:
            self._send(request, language)

    async def ask_again(self, request: Request, language: Language) -> None:
        await asyncio.wait([asyncio.wrap_future(self._send(request, language))])

    def _send(self, request: Request, language: Language) -> Reply:
        self._asked.append(request)
        # A notification is narrow, so the long path comes last.
        ask = phrase("request.ask", language, course=str(request.course_file))
        text = phrase("summary.between", language).join([*request.lines(language), ask])
        reply = self._ask(yes_or_no(text, "request", language))
        reply.add_done_callback(lambda reply: self._on_reply(request, reply, language))
        return reply

    def _on_reply(self, request: Request, reply: Reply, language: Language) -> None:
        if (answer := answer_in(reply, "request", language)) is None:
            return
        answers = users_answers()
        try:
            answers.keep(request, allowed=answer)
        except OSError as error:
            place, reason = str(answers.place), str(error.strerror)
            self._tell(phrase("request.not-saved", language, place=place, reason=reason))
            return
        # Should the course change and change back, its answer is gone, and the question is due again.
        self._asked = [each for each in self._asked if each != request]
        self._on_answer()
