"""The server's state, and what it shows to the editor."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from causeline.config.course import COURSE_FILE, find_course_file
from causeline.config.examples import Example, users_examples
from causeline.config.settings.answers import users_trust_store
from causeline.config.settings.resolver import Resolved, resolve
from causeline.core import Cell, Document, Note, Place, RunLevel, RunStatus, UnavailableError, printable
from causeline.explain import say
from causeline.explain.places import path_beside
from causeline.lsp.classification import CLASSIFICATION, classification
from causeline.lsp.course_files import CourseFiles
from causeline.lsp.diagnostics import diagnostics
from causeline.lsp.folders import folder_holding, saved_document, uri_key
from causeline.lsp.llm_display import suggestion_marks
from causeline.lsp.notebooks import SYNC_OPTIONS, Notebooks
from causeline.lsp.options import Options
from causeline.lsp.positions import Positions
from causeline.lsp.questions import CourseRequests, Trust
from causeline.lsp.scheduler import Analyse, Scheduler
from causeline.lsp.second_opinions import SecondOpinions
from causeline.lsp.sync import OwnSyncProtocol
from causeline.lsp.view import View
from causeline.lsp.visitors import Visitors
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
        self.visitors = Visitors()
        self.examples = users_examples()
        self._marked_closed: dict[Path, str] = {}
        self.course_files = CourseFiles(self.text_document_publish_diagnostics, lambda: self.encoding)
        self.scheduler = Scheduler(
            analyse,
            warm_libraries,
            self.resolved,
            self._show,
            self.tell,
            on_rest=self.show_in_other_files,
            examples=self._kept_examples,
        )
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
        self.has_messages_in_hover = False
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
            return self._positions(view, None)
        uris = {number: uri_key(file.uri) for number, file in view.cell_files.items()}
        cell = next((each for each in view.document.cells if uris[each.number] == uri_key(uri)), None)
        return self._positions(view, cell) if cell else None

    def _positions(self, view: View, cell: Cell | None) -> Positions:
        uris = {number: file.uri for number, file in view.cell_files.items()}
        return Positions(view.document, self.encoding, cell, uris, partial(self.uri_of, view.document))

    def uri_of(self, checked: Document, place: Place) -> str:
        """Return the uri of a place's file or cell: as the editor spells it, or else as it would."""
        assert place.document.path
        if view := self.scheduler.view_at(place.document.path):
            cell = place.document.cell_at(place.span.line)
            return view.cell_files.get(cell.number if cell else 0, view).uri
        return path_beside(place.document, checked).absolute().as_uri()

    def close(self, uri: str) -> None:
        """Stop analysing a file, and take back its marks. Those that other files have put in it stay."""
        view = self.scheduler.view(uri)
        self.scheduler.close(uri)
        if view and view.document.is_notebook:
            # The editor's own list of the cells may be empty by now.
            self.clear(file.uri for file in view.cell_files.values())
        elif view and view.path:
            self._marked_closed[view.path] = view.uri
            self._show_closed(view.path)
        else:
            self.clear([view.uri if view else uri])
        self._show_hosts(self.visitors.forget(uri))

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
        visitors = self.visitors.at(view.path, view)
        answer = classification(view, diagnosis, self.uri_of, view.next_hint is not None, visitors)
        return answer | {"llm": self.second_opinions.as_json(view)}

    async def final_classification(self, uri: str) -> dict[str, object] | None:
        if not (view := await self.scheduler.final_view(uri)):
            return None
        self.show_in_other_files(view)
        return self.classify(view)

    def _kept_examples(self, program: Path) -> tuple[Example, ...]:
        try:
            return self.examples.read(program)
        except UnavailableError as error:
            self.tell(str(error))
            return ()

    def report_server_error(self, error: Exception, source: object) -> None:
        """Log an error that pygls would show to the student, who can do nothing about it."""
        logging.getLogger(__name__).error("Could not handle a message", exc_info=error)
        # This source means the loop that reads messages, where these two come from decoding one.
        if source is JsonRpcException and isinstance(error, ValueError | RecursionError):
            assert isinstance(self.protocol, OwnSyncProtocol)
            self.protocol.refuse(None, types.ErrorCodes.ParseError, "The message can't be read as JSON.")

    def _show(self, view: View) -> None:
        self._show_open(view)
        if not self.scheduler.is_being_typed(view):
            self.show_in_other_files(view)

    def show_in_other_files(self, view: View) -> None:
        self._show_hosts(self.visitors.follow(view))

    def _show_hosts(self, paths: Iterable[Path]) -> None:
        for path in paths:
            if not (view := self.scheduler.view_at(path)):
                self._show_closed(path)
            # A text that has no answer yet gets its visitors with its first one.
            elif view.is_answered:
                self._show_open(view)

    def _show_closed(self, path: Path) -> None:
        """Mark a file that isn't open. Marks that were made for its unsaved text wait for the next run."""
        uri, marks = self._marked_closed.pop(path, None), list[types.Diagnostic]()
        visitors = self.visitors.at(path, None)
        saved = saved_document(path) if visitors else None
        for visitor in visitors:
            origin = self.scheduler.view(visitor.origin_uri)
            if origin and saved and saved.lines == visitor.host.lines:
                uri = uri or self.uri_of(origin.document, Place(visitor.host, visitor.finding.effect))
                uri_of = partial(self.uri_of, origin.document)
                positions = Positions(visitor.host, self.encoding, uri_of=uri_of)
                marks += diagnostics((), uri, positions, origin.language, [visitor.finding])
        if uri:
            self._marked_closed |= {path: uri} if marks else {}
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri=uri, diagnostics=marks))

    def _show_open(self, view: View) -> None:
        closed = self._marked_closed.pop(view.path, None) if view.path else None
        if closed and uri_key(closed) != uri_key(view.uri):
            self.clear([closed])
        suggestions = self.second_opinions.suggestions(view)
        visitors = [each.finding for each in self.visitors.at(view.path, view)]
        for cell in view.document.cells or [None]:
            file = view.cell_files[cell.number] if cell else view
            positions = self._positions(view, cell)
            marks = diagnostics(view.findings, file.uri, positions, view.language, visitors)
            marks += suggestion_marks(suggestions, file.uri, positions, view.language)
            self.text_document_publish_diagnostics(
                types.PublishDiagnosticsParams(uri=file.uri, version=file.version, diagnostics=marks)
            )
        if view.diagnosis:
            self.protocol.notify(CLASSIFICATION, self.classify(view))
            request, run = view.resolved.request, view.diagnosis.run
            needs_library = run is not None and run.status is RunStatus.NEEDS_LIBRARY
            if (
                request
                and view.resolved.answer is None
                and (needs_library or request.wishes.keys() - {"run"})
            ):
                self.course_requests.ask_if_new(request, view.language)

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
