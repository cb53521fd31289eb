"""Asking the user, once, about what a course requests."""

import asyncio
from collections.abc import Callable

from lsprotocol import types

from causeline import Language
from causeline.explain.catalogue import phrase
from causeline.layers.requests import Request, users_answers
from causeline.lsp.trust import Reply


class CourseRequests:
    def __init__(
        self,
        ask: Callable[[types.ShowMessageRequestParams], Reply],
        tell: Callable[[str], None],
        on_answer: Callable[[], None],
    ) -> None:
        self._ask, self._tell, self._on_answer = ask, tell, on_answer
        self._asked: list[Request] = []

    def ask_if_new(self, request: Request, language: Language) -> None:
        """Returns at once. A dismissed question returns when the server is next started."""
        if request not in self._asked:
            self._put(request, language)

    async def ask_again(self, request: Request, language: Language) -> None:
        await asyncio.wait([asyncio.wrap_future(self._put(request, language))])

    def _put(self, request: Request, language: Language) -> Reply:
        self._asked.append(request)
        text = " ".join(
            [request.heading(language), *request.lines(language), phrase("request.ask", language)]
        )
        choices = [types.MessageActionItem(title) for title in _choices(language)]
        reply = self._ask(types.ShowMessageRequestParams(types.MessageType.Info, text, choices))
        reply.add_done_callback(lambda reply: self._hear(request, reply, language))
        return reply

    def _hear(self, request: Request, reply: Reply, language: Language) -> None:
        choice = None if reply.cancelled() or reply.exception() else reply.result()
        yes, no = _choices(language)
        if choice is None or choice.title not in (yes, no):
            return
        answers = users_answers()
        try:
            answers.keep(request, allowed=choice.title == yes)
        except OSError as error:
            place, reason = str(answers.place), str(error.strerror)
            self._tell(phrase("request.not-saved", language, place=place, reason=reason))
            return
        # Should the course change and change back, its answer is gone, and the question is due again.
        self._asked = [each for each in self._asked if each != request]
        self._on_answer()


def _choices(language: Language) -> tuple[str, str]:
    return phrase("request.yes", language), phrase("request.no", language)
