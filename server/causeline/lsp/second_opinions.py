"""Asking an LLM about open files: on request, or on saving where a course wants it. Never on an edit."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass

from lsprotocol import types

from causeline.config.endpoint import Endpoint, LlmError
from causeline.core import Document, Language, LlmUse
from causeline.llm import wording
from causeline.llm.checking import Suggestion
from causeline.llm.escalation import SecondOpinion, escalate, is_in_doubt
from causeline.llm.store import users_store
from causeline.lsp.folders import uri_key
from causeline.lsp.llm_display import suggestion_json
from causeline.lsp.questions import Ask, answer_in, yes_or_no
from causeline.lsp.scheduler import Scheduler
from causeline.lsp.view import View

_log = logging.getLogger(__name__)


@dataclass
class _Inquiry:
    """A question to the LLM about one text of a file, and what came of it."""

    subject: object
    task: asyncio.Task[None] | None = None
    is_asking: bool = False
    opinion: SecondOpinion | None = None
    failure: LlmError | None = None


class SecondOpinions:
    def __init__(
        self,
        scheduler: Scheduler,
        ask_user: Ask,
        tell: Callable[[str, types.MessageType], None],
        is_trusted: Callable[[Document], bool],
    ) -> None:
        self._scheduler, self._ask_user, self._tell, self._is_trusted = scheduler, ask_user, tell, is_trusted
        self._store = users_store()
        self._inquiries: dict[str, _Inquiry] = {}
        self._shown_llms: dict[str, tuple[object, ...]] = {}
        self._asked_hosts: set[str] = set()
        self._saving_by_timer: set[str] = set()

    def follow_settings(self) -> None:
        """Take back the answers of an LLM that has changed. Its settings are no part of an analysis."""
        for view in self._scheduler.views():
            if self._shown_llms.get(uri_key(view.uri), view.resolved.llm) != view.resolved.llm:
                self.forget(view.uri)
                self._scheduler.show_again(view.uri)

    async def ask(self, uri: str) -> None:
        """Ask about a file, and wait until there is an answer or a failure, or the question is cancelled."""
        self._scheduler.reconfigure()  # A limit may have come since the last edit.
        if not (view := self._scheduler.view(uri)):
            return
        inquiry = self._inquiry(view)
        task = inquiry.task if inquiry and inquiry.is_asking else None
        task = task or self._start(view, is_requested=True)
        try:
            await asyncio.wait([task])
        finally:
            task.cancel()

    def will_save(self, uri: str, reason: types.TextDocumentSaveReason) -> None:
        """Note whether a timer is saving the file. Such saves follow the keystrokes, so they ask nothing."""
        if reason == types.TextDocumentSaveReason.AfterDelay:
            self._saving_by_timer.add(uri_key(uri))
        else:
            self._saving_by_timer.discard(uri_key(uri))

    def saved(self, uri: str) -> None:
        """Ask about a file that was saved, if its settings say `on-save` and it has no answer yet."""
        if uri_key(uri) in self._saving_by_timer or not _asks_on_save(self._scheduler.view(uri)):
            return
        self._scheduler.reconfigure()  # A limit may have come since the last edit.
        view = self._scheduler.view(uri)
        if view and _asks_on_save(view) and self._is_trusted(view.document):
            inquiry = self._inquiry(view)
            if not inquiry or not inquiry.task or (inquiry.task.done() and not inquiry.opinion):
                self._start(view, is_requested=False)

    def forget(self, uri: str) -> None:
        """Cancel any question about the file, and take back its answer."""
        if (inquiry := self._inquiries.pop(uri_key(uri), None)) and inquiry.task:
            inquiry.task.cancel()

    def forget_all(self) -> None:
        for inquiry in self._inquiries.values():
            if inquiry.task:
                inquiry.task.cancel()
        self._inquiries.clear()

    def suggestions(self, view: View) -> tuple[Suggestion, ...]:
        inquiry = self._inquiry(view)
        return inquiry.opinion.suggestions if inquiry and inquiry.opinion else ()

    def as_json(self, view: View) -> dict[str, object] | None:
        resolved = view.resolved
        self._shown_llms[uri_key(view.uri)] = resolved.llm
        if not resolved.has_llm:
            return None
        inquiry, language = self._inquiry(view), view.language
        state, remarks = "idle", []
        if inquiry and inquiry.is_asking:
            state = "asking"
        elif inquiry and inquiry.opinion:
            state, remarks = "answered", list(wording.remarks(inquiry.opinion, language))
        elif inquiry and inquiry.failure:
            state, remarks = "failed", [inquiry.failure.say(language)]
        try:
            remarks.append(wording.allowance(resolved.endpoint(), self._store, language))
        except LlmError as error:
            state, remarks = "failed", [error.say(language)]
        errors = [suggestion_json(each, view.document, language) for each in self.suggestions(view)]
        return {"state": state, "url": resolved.chosen["llm_url"].value, "remarks": remarks, "errors": errors}

    def _inquiry(self, view: View) -> _Inquiry | None:
        """Return the inquiry about a file, or None once the text, the depth or the LLM has changed."""
        inquiry = self._inquiries.get(uri_key(view.uri))
        return inquiry if inquiry and inquiry.subject == _subject(view) else None

    def _start(self, view: View, *, is_requested: bool) -> asyncio.Task[None]:
        self.forget(view.uri)
        inquiry = _Inquiry(_subject(view), is_asking=is_requested)
        self._inquiries[uri_key(view.uri)] = inquiry
        inquiry.task = asyncio.create_task(self._inquire(view.uri, view.language, inquiry, is_requested))
        return inquiry.task

    async def _inquire(self, uri: str, language: Language, inquiry: _Inquiry, is_requested: bool) -> None:
        try:
            view = await self._scheduler.final_view(uri)
            if not view or not view.diagnosis or self._inquiry(view) is not inquiry:
                return
            if not is_requested and not is_in_doubt(view.diagnosis):
                return
            endpoint, inquiry.is_asking = view.resolved.endpoint(), True
            self._scheduler.show_again(uri)
            inquiry.opinion = await escalate(
                view.context,
                view.diagnosis,
                endpoint,
                self._store,
                lambda: self._agrees(endpoint, is_requested, language),
            )
            if is_requested and not inquiry.opinion.suggestions:
                self._tell(" ".join(wording.remarks(inquiry.opinion, language)), types.MessageType.Info)
        except LlmError as error:
            inquiry.failure = error
            if is_requested and error.reason != "declined":
                self._tell(error.say(language), types.MessageType.Warning)
        except Exception:
            _log.exception("Could not get a second opinion")
            inquiry.failure = LlmError("fault")
        finally:
            was_asking, inquiry.is_asking = inquiry.is_asking, False
            if was_asking:
                self._scheduler.show_again(uri)

    async def _agrees(self, endpoint: Endpoint, is_requested: bool, language: Language) -> bool:
        # A user who said no is not asked again at every save.
        if not is_requested and endpoint.host in self._asked_hosts:
            return False
        self._asked_hosts.add(endpoint.host)
        question = yes_or_no(wording.consent_question(endpoint, language), "llm", language)
        reply = asyncio.wrap_future(self._ask_user(question))
        # Unlike `await`, this leaves the editor's question answerable if we are cancelled.
        await asyncio.wait([reply])
        if not answer_in(reply, "llm", language):
            return False
        self._store.keep_consent(endpoint.host)
        return True


def _asks_on_save(view: View | None) -> bool:
    return view is not None and view.resolved.has_llm and view.resolved.settings.llm is LlmUse.ON_SAVE


def _subject(view: View) -> object:
    """Return all that an LLM's answer about a file depends on, to compare."""
    context = view.context
    return view.document, context.voice, context.statement, context.settings.llm, view.resolved.llm
