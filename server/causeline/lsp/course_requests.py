"""Asking the user, once, about what a course requests."""

import asyncio
from collections.abc import Callable

from causeline import Language
from causeline.config.settings.requests import Request, users_answers
from causeline.explain.catalogue import phrase
from causeline.lsp.questions import Ask, Reply, answer_in, yes_or_no


class CourseRequests:
    def __init__(
        self,
        ask: Ask,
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
        reply = self._ask(yes_or_no(text, "request", language))
        reply.add_done_callback(lambda reply: self._hear(request, reply, language))
        return reply

    def _hear(self, request: Request, reply: Reply, language: Language) -> None:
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
