"""The server's state, and what it shows to the editor."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from causeline.config.course import COURSE_FILE, find_course_file
from causeline.config.settings.answers import users_trust_store
from causeline.config.settings.resolver import Resolved, resolve
from causeline.core import Document, Note, RunLevel, RunStatus, printable
from causeline.explain import say
from causeline.lsp.classification import CLASSIFICATION, classification
from causeline.lsp.course_files import CourseFiles
from causeline.lsp.diagnostics import diagnostics
from causeline.lsp.folders import folder_holding, uri_key
from causeline.lsp.llm_display import suggestion_marks
from causeline.lsp.notebooks import SYNC_OPTIONS, Notebooks
from causeline.lsp.options import Options
from causeline.lsp.positions import Positions
from causeline.lsp.questions import CourseRequests, Trust
from causeline.lsp.scheduler import Analyse, Scheduler, View
from causeline.lsp.second_opinions import SecondOpinions
from causeline.lsp.sync import OwnSyncProtocol
from causeline.pipeline.context import warm_libraries


class Server(LanguageServer):
    def __init__(self, analyse: Analyse) -> None:
        super().__init__(
            "causeline",
            version("causeline"),
            types.TextDocumentSyncKind.Full,
            SYNC_OPTIONS,
            protocol_cls=OwnSyncProtocol,
        )
        self.notebooks = Notebooks()
        self.course_files = CourseFiles(self.text_document_publish_diagnostics, lambda: self.encoding)
        self.scheduler = Scheduler(analyse, warm_libraries, self.resolved, self._show, self.tell)
        self.trust = Trust(
            users_trust_store(), self.window_show_message_request, self.tell, self._follow_answer
        )
        self.course_requests = CourseRequests(
            self.window_show_message_request, self.tell, self._follow_answer
        )
        self.second_opinions = SecondOpinions(
            self.scheduler, self.window_show_message_request, self.tell, self.is_trusted
        )
        self.options = Options()
        self.folders: list[Path] = []
        self.locale: str | None = None
        self.was_shut_down = False

    def configure(self, sent: object) -> None:
        self.options, complaints = self.options.updated(sent, next(iter(self.folders), None))
        if complaints:
            self.tell(" ".join(complaints), types.MessageType.Error)
        self.reconsider()
        self.second_opinions.follow_settings()

    def reconsider(self) -> None:
        """Follow a change of the settings, the folders or the open files, asking about trust where needed."""
        for view in self.scheduler.views():
            if_trusted = self._resolve(view.document, is_trusted=True).settings
            if if_trusted.run is not RunLevel.NEVER:
                self.trust.ask_if_unknown(self._folder_to_trust(view.document), if_trusted.language)
        self.scheduler.reconfigure()

    def _follow_answer(self) -> None:
        self.scheduler.reconfigure()
        self.second_opinions.follow_settings()

    def tell(self, message: str, kind: types.MessageType = types.MessageType.Warning) -> None:
        self.window_show_message(types.ShowMessageParams(kind, f"Causeline: {printable(message)}"))

    @property
    def encoding(self) -> str:
        return self.workspace.position_encoding or types.PositionEncodingKind.Utf16

    def positions(self, view: View, uri: str) -> Positions | None:
        """Return the positions in a plain file, or in the cell with that uri. None if it isn't Python."""
        if not view.document.cells:
            return Positions(view.document, self.encoding)
        uris = {number: file.uri for number, file in view.cell_files.items()}
        cell = next((c for c in view.document.cells if uri_key(uris[c.number]) == uri_key(uri)), None)
        return Positions(view.document, self.encoding, cell, uris) if cell else None

    def clear(self, uris: Iterable[str]) -> None:
        for uri in uris:
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri=uri, diagnostics=[]))

    def classify(self, view: View) -> dict[str, object] | None:
        if not (diagnosis := view.diagnosis):
            return None
        run, may_run = diagnosis.run, view.resolved.settings.run is not RunLevel.NEVER
        if view.document.is_notebook and may_run and run and run.status is RunStatus.NOT_ALLOWED:
            waiting = say(Note("notebook.waiting"), view.language)
            diagnosis = replace(diagnosis, run=replace(run, words=waiting))
        answer = classification(view, diagnosis, view.next_hint is not None)
        return answer | {"llm": self.second_opinions.as_json(view)}

    def report_server_error(self, error: Exception, source: object) -> None:
        """Log an error that pygls would show to the student, who can do nothing about it."""
        logging.getLogger(__name__).error("Could not handle a message", exc_info=error)

    def _show(self, view: View) -> None:
        uris = {number: file.uri for number, file in view.cell_files.items()}
        suggestions = self.second_opinions.suggestions(view)
        for cell in view.document.cells or [None]:
            file = view.cell_files[cell.number] if cell else view
            positions = Positions(view.document, self.encoding, cell, uris)
            marks = diagnostics(view.findings, file.uri, positions, view.language)
            marks += suggestion_marks(suggestions, file.uri, positions, view.language)
            self.text_document_publish_diagnostics(
                types.PublishDiagnosticsParams(uri=file.uri, version=file.version, diagnostics=marks)
            )
        if view.diagnosis:
            self.protocol.notify(CLASSIFICATION, self.classify(view))
            if view.resolved.request and view.resolved.answer is None:
                self.course_requests.ask_if_new(view.resolved.request, view.language)

    def resolved(self, document: Document) -> Resolved:
        return self._resolve(document, is_trusted=self.is_trusted(document))

    def _resolve(self, document: Document, *, is_trusted: bool) -> Resolved:
        overrides = self.options.overrides(self.locale, is_trusted=is_trusted)
        if path := document.path:
            return resolve(overrides, find_course_file(path), folder_holding(path, self.folders))
        # A text that has no file yet belongs to no course, but an exam holds for the whole window.
        in_folders = (resolve(overrides, find_course_file(folder / COURSE_FILE)) for folder in self.folders)
        exam = next((each for each in in_folders if each.course and each.course.exam), None)
        return exam or resolve(overrides, None)

    def is_trusted(self, document: Document) -> bool:
        return self.trust.allows(self._folder_to_trust(document))

    def _folder_to_trust(self, document: Document) -> Path | None:
        return document.path and (folder_holding(document.path, self.folders) or document.path.parent)
