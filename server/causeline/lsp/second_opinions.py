"""Asking an LLM about open files: on request, or on saving where a course wants it. Never on an edit."""

import asyncio
import logging
from dataclasses import dataclass
from typing import TYPE_CHECKING

from lsprotocol import types

from causeline import Document, Language
from causeline.core.levels import LlmUse
from causeline.llm import wording
from causeline.llm.checking import Suggestion
from causeline.llm.endpoint import Endpoint
from causeline.llm.escalation import SecondOpinion, Terms, escalate, is_in_doubt, terms_for
from causeline.llm.failure import LlmError
from causeline.llm.store import users_store
from causeline.lsp.folders import uri_key
from causeline.lsp.llm_display import suggestion_json
from causeline.lsp.questions import answer_in, yes_or_no
from causeline.lsp.scheduler import View

if TYPE_CHECKING:
    from causeline.lsp.server import Server

_log = logging.getLogger(__name__)


@dataclass
class _Inquiry:
    """About one text of a file."""

    document: Document
    terms: Terms
    llm: tuple[object, ...]
    task: asyncio.Task[None] | None = None
    is_asking: bool = False
    opinion: SecondOpinion | None = None
    failure: LlmError | None = None


class SecondOpinions:
    def __init__(self, server: "Server") -> None:
        self._server, self._store = server, users_store()
        self._inquiries: dict[str, _Inquiry] = {}
        self._shown_llms: dict[str, tuple[object, ...]] = {}
        self._asked_hosts: set[str] = set()
        self._saving_by_timer: set[str] = set()

    def is_offered(self, view: View) -> bool:
        return self._server.resolved(view.document).has_llm

    def has_other_llm(self, view: View) -> bool:
        """Than when the file was last classified."""
        llm = self._server.resolved(view.document).llm
        return self._shown_llms.get(uri_key(view.uri), llm) != llm

    async def ask(self, uri: str) -> None:
        """Returns when there is an answer or a failure, or when the question is cancelled."""
        if not (view := self._server.scheduler.view(uri)):
            return
        inquiry = self._inquiry(view)
        task = inquiry.task if inquiry and inquiry.is_asking else None
        task = task or self._start(view, is_requested=True)
        try:
            await asyncio.wait([task])
        finally:
            task.cancel()

    def will_save(self, uri: str, reason: types.TextDocumentSaveReason) -> None:
        """Saving on a timer follows the keystrokes."""
        if reason == types.TextDocumentSaveReason.AfterDelay:
            self._saving_by_timer.add(uri_key(uri))
        else:
            self._saving_by_timer.discard(uri_key(uri))

    def saved(self, uri: str) -> None:
        view = self._server.scheduler.view(uri)
        if not view or uri_key(uri) in self._saving_by_timer or not self.is_offered(view):
            return
        inquiry = self._inquiry(view)
        is_new = not inquiry or not inquiry.task or (inquiry.task.done() and not inquiry.opinion)
        if is_new and self._terms(view).use is LlmUse.ON_SAVE and self._server.is_trusted(view.document):
            self._start(view, is_requested=False)

    def forget(self, uri: str) -> None:
        """Cancels any question about the file, and takes back its answer."""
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
        resolved = self._server.resolved(view.document)
        self._shown_llms[uri_key(view.uri)] = resolved.llm
        if not resolved.has_llm:
            return None
        inquiry, language = self._inquiry(view), self._server.language(view)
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

    def _terms(self, view: View) -> Terms:
        settings = self._server.scheduler.settings(view.uri) or self._server.settings_for(view.document)
        return terms_for(view.document, settings)

    def _inquiry(self, view: View) -> _Inquiry | None:
        """None once the text, the depth or the LLM has changed."""
        if not (inquiry := self._inquiries.get(uri_key(view.uri))):
            return None
        present = (view.document, self._terms(view), self._server.resolved(view.document).llm)
        return inquiry if (inquiry.document, inquiry.terms, inquiry.llm) == present else None

    def _start(self, view: View, *, is_requested: bool) -> asyncio.Task[None]:
        self.forget(view.uri)
        llm = self._server.resolved(view.document).llm
        inquiry = _Inquiry(view.document, self._terms(view), llm, is_asking=is_requested)
        self._inquiries[uri_key(view.uri)] = inquiry
        inquiry.task = asyncio.create_task(self._inquire(view.uri, inquiry, is_requested))
        return inquiry.task

    async def _inquire(self, uri: str, inquiry: _Inquiry, is_requested: bool) -> None:
        server, language = self._server, inquiry.terms.voice.language
        try:
            view = await server.scheduler.final_view(uri)
            if not view or not view.diagnosis or self._inquiry(view) is not inquiry:
                return
            if not is_requested and not is_in_doubt(view.diagnosis):
                return
            endpoint, inquiry.is_asking = server.resolved(view.document).endpoint(), True
            server.show_again(uri)
            inquiry.opinion = await escalate(
                view.document,
                view.diagnosis,
                inquiry.terms,
                endpoint,
                self._store,
                lambda: self._agrees(endpoint, is_requested, language),
            )
            if is_requested and not inquiry.opinion.suggestions:
                server.tell(" ".join(wording.remarks(inquiry.opinion, language)), types.MessageType.Info)
        except LlmError as error:
            inquiry.failure = error
            if is_requested and error.reason != "declined":
                server.tell(error.say(language))
        except Exception:
            _log.exception("Could not get a second opinion")
            inquiry.failure = LlmError("fault")
        finally:
            was_asking, inquiry.is_asking = inquiry.is_asking, False
            if was_asking:
                server.show_again(uri)

    async def _agrees(self, endpoint: Endpoint, is_requested: bool, language: Language) -> bool:
        # Who said no is not asked again at every save.
        if not is_requested and endpoint.host in self._asked_hosts:
            return False
        self._asked_hosts.add(endpoint.host)
        question = yes_or_no(wording.consent_question(endpoint, language), "llm", language)
        reply = asyncio.wrap_future(self._server.window_show_message_request(question))
        # Unlike `await`, this leaves the editor's question answerable if we are cancelled.
        await asyncio.wait([reply])
        if not answer_in(reply, "llm", language):
            return False
        self._store.keep_consent(endpoint.host)
        return True
