"""The server's state, and what it shows to the editor."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from causeline import Depth, Document, Language, RunLevel, RunStatus, Settings
from causeline.explain import say
from causeline.lsp.classification import CLASSIFICATION, classification
from causeline.lsp.course_files import CourseFiles
from causeline.lsp.diagnostics import diagnostics
from causeline.lsp.folders import folder_holding, uri_key
from causeline.lsp.hints import next_depth
from causeline.lsp.llm_display import suggestion_marks
from causeline.lsp.notebooks import SYNC_OPTIONS, Notebooks
from causeline.lsp.options import Options
from causeline.lsp.positions import Positions
from causeline.lsp.scheduler import Analyse, Scheduler, View
from causeline.lsp.second_opinions import SecondOpinions
from causeline.lsp.sync import OwnSyncProtocol
from causeline.lsp.trust import Trust
from causeline.lsp.trust_store import users_trust_store
from causeline.mistake import Note
from causeline.run.warming import warm_libraries
from causeline.words import printable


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
        self.scheduler = Scheduler(analyse, warm_libraries, self.settings_for, self._show, self.tell)
        self.trust = Trust(
            users_trust_store(), self.window_show_message_request, self.tell, self.scheduler.reconfigure
        )
        self.second_opinions = SecondOpinions(self)
        self.options = Options()
        self.folders: list[Path] = []
        self.locale: str | None = None
        self.was_shut_down = False

    @property
    def language(self) -> Language:
        return self.options.language or Language.of_locale(self.locale)

    def configure(self, sent: object) -> None:
        llm = self.options.llm
        self.options, complaints = self.options.updated(sent, next(iter(self.folders), None))
        if self.options.llm != llm:
            self.second_opinions.forget_all()
            for uri in self.scheduler.uris():
                self.show_again(uri)
        if complaints:
            self.tell(" ".join(complaints), types.MessageType.Error)
        self.reconsider()

    def reconsider(self) -> None:
        """Call this when the settings, the folders or the open files have changed."""
        if self.options.run is not RunLevel.NEVER:
            for document in self.scheduler.documents():
                self.trust.ask_if_unknown(self._folder_to_trust(document), self.language)
        self.scheduler.reconfigure()

    def tell(self, message: str, kind: types.MessageType = types.MessageType.Warning) -> None:
        self.window_show_message(types.ShowMessageParams(kind, f"Causeline: {printable(message)}"))

    @property
    def encoding(self) -> str:
        return self.workspace.position_encoding or types.PositionEncodingKind.Utf16

    def positions(self, view: View, uri: str) -> Positions | None:
        """Those of a plain file, or of the cell with that uri. None for a cell that isn't Python."""
        if not view.document.cells:
            return Positions(view.document, self.encoding)
        uris = {number: file.uri for number, file in view.cell_files.items()}
        cell = next((c for c in view.document.cells if uri_key(uris[c.number]) == uri_key(uri)), None)
        return Positions(view.document, self.encoding, cell, uris) if cell else None

    def clear(self, uris: Iterable[str]) -> None:
        for uri in uris:
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri=uri, diagnostics=[]))

    def next_hint(self, view: View) -> Depth | None:
        settings = self.scheduler.settings(view.uri)
        return next_depth(view.document, settings) if settings and view.findings else None

    def classify(self, view: View) -> dict[str, object] | None:
        if not (diagnosis := view.diagnosis):
            return None
        run, may_run = diagnosis.run, self.settings_for(view.document).run is not RunLevel.NEVER
        if view.document.is_notebook and may_run and run and run.status is RunStatus.NOT_ALLOWED:
            waiting = say(Note("notebook.waiting"), self.language)
            diagnosis = replace(diagnosis, run=replace(run, words=waiting))
        answer = classification(view, diagnosis, self.next_hint(view) is not None)
        return answer | {"llm": self.second_opinions.as_json(view)}

    def show_again(self, uri: str) -> None:
        if (view := self.scheduler.view(uri)) and view.diagnosis:
            self._show(view)

    def report_server_error(self, error: Exception, source: object) -> None:
        """pygls would show this to the student, who can do nothing about it."""
        logging.getLogger(__name__).error("Could not handle a message", exc_info=error)

    def _show(self, view: View) -> None:
        uris = {number: file.uri for number, file in view.cell_files.items()}
        suggestions = self.second_opinions.suggestions(view)
        for cell in view.document.cells or [None]:
            file = view.cell_files[cell.number] if cell else view
            positions = Positions(view.document, self.encoding, cell, uris)
            marks = diagnostics(view.findings, file.uri, positions, self.language)
            marks += suggestion_marks(suggestions, file.uri, positions, self.language)
            self.text_document_publish_diagnostics(
                types.PublishDiagnosticsParams(uri=file.uri, version=file.version, diagnostics=marks)
            )
        if view.diagnosis:
            self.protocol.notify(CLASSIFICATION, self.classify(view))

    def settings_for(self, document: Document) -> Settings:
        root = folder_holding(document.path, self.folders)
        return self.options.settings(root, self.language, is_trusted=self.is_trusted(document))

    def is_trusted(self, document: Document) -> bool:
        return self.trust.allows(self._folder_to_trust(document))

    def _folder_to_trust(self, document: Document) -> Path | None:
        return document.path and (folder_holding(document.path, self.folders) or document.path.parent)
