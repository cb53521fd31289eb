"""Connects the protocol's messages to the scheduler."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, BinaryIO

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer

from causeline import Depth, Document, Language, RunLevel, RunStatus, Settings, analyse
from causeline.course import COURSE_FILE
from causeline.explain import say
from causeline.lsp.classification import CLASSIFICATION, CLASSIFY, classification, requested_uri
from causeline.lsp.diagnostics import diagnostics
from causeline.lsp.folders import folder_holding, is_course_file, may_depend_on, path_of, uri_key
from causeline.lsp.hints import next_depth
from causeline.lsp.hover import hover, hover_format
from causeline.lsp.notebooks import CELL_SCHEME, SYNC_OPTIONS, Notebook, Notebooks
from causeline.lsp.options import SECTION, Options, OptionsError, stated_trust
from causeline.lsp.own_input import try_input
from causeline.lsp.positions import Positions
from causeline.lsp.quick_fixes import quick_fixes
from causeline.lsp.scheduler import Analyse, Scheduler, View
from causeline.lsp.sync import OwnSyncProtocol, changed
from causeline.lsp.trust import Trust
from causeline.lsp.trust_store import users_trust_store
from causeline.mistake import Note
from causeline.run.warming import warm_libraries
from causeline.words import printable

RUN_COMMAND = "causeline.run"
LIBRARIES_COMMAND = "causeline.runWithLibraries"
HINT_COMMAND = "causeline.nextHint"
INPUT_COMMAND = "causeline.tryInput"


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
        self.scheduler = Scheduler(analyse, warm_libraries, self._settings_for, self._show, self.tell)
        self.trust = Trust(
            users_trust_store(), self.window_show_message_request, self.tell, self.scheduler.reconfigure
        )
        self.options = Options()
        self.folders: list[Path] = []
        self.locale: str | None = None
        self.was_shut_down = False

    @property
    def language(self) -> Language:
        return self.options.language or Language.of_locale(self.locale)

    def configure(self, sent: object) -> None:
        self.options, complaints = self.options.updated(sent, next(iter(self.folders), None))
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
        run, may_run = diagnosis.run, self._settings_for(view.document).run is not RunLevel.NEVER
        if view.document.is_notebook and may_run and run and run.status is RunStatus.NOT_ALLOWED:
            waiting = say(Note("notebook.waiting"), self.language)
            diagnosis = replace(diagnosis, run=replace(run, words=waiting))
        return classification(view, diagnosis, self.next_hint(view) is not None)

    def report_server_error(self, error: Exception, source: object) -> None:
        """pygls would show this to the student, who can do nothing about it."""
        logging.getLogger(__name__).error("Could not handle a message", exc_info=error)

    def _show(self, view: View) -> None:
        uris = {number: file.uri for number, file in view.cell_files.items()}
        for cell in view.document.cells or [None]:
            file = view.cell_files[cell.number] if cell else view
            positions = Positions(view.document, self.encoding, cell, uris)
            marks = diagnostics(view.findings, file.uri, positions, self.language)
            self.text_document_publish_diagnostics(
                types.PublishDiagnosticsParams(uri=file.uri, version=file.version, diagnostics=marks)
            )
        if view.diagnosis:
            self.protocol.notify(CLASSIFICATION, self.classify(view))

    def _settings_for(self, document: Document) -> Settings:
        is_trusted = self.trust.allows(self._folder_to_trust(document))
        root = folder_holding(document.path, self.folders)
        return self.options.settings(root, self.language, is_trusted=is_trusted)

    def _folder_to_trust(self, document: Document) -> Path | None:
        return document.path and (folder_holding(document.path, self.folders) or document.path.parent)


def serve(from_editor: BinaryIO, to_editor: BinaryIO) -> int:
    """Answer an editor until it leaves. Returns the exit code that the protocol asks for."""
    server = Server(analyse)
    server.feature(types.INITIALIZE)(_initialize)
    server.feature(types.INITIALIZED)(_initialized)
    server.feature(types.SHUTDOWN)(_shutdown)
    server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)(_did_change_configuration)
    server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)(_did_change_folders)
    server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)(_did_change_watched_files)
    server.feature(types.TEXT_DOCUMENT_DID_OPEN)(_did_open)
    server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(_did_change)
    server.feature(types.TEXT_DOCUMENT_DID_SAVE)(_did_save)
    server.feature(types.TEXT_DOCUMENT_DID_CLOSE)(_did_close)
    server.feature(types.NOTEBOOK_DOCUMENT_DID_OPEN)(_did_open_notebook)
    server.feature(types.NOTEBOOK_DOCUMENT_DID_CHANGE)(_did_change_notebook)
    server.feature(types.NOTEBOOK_DOCUMENT_DID_CLOSE)(_did_close_notebook)
    server.feature(types.TEXT_DOCUMENT_HOVER)(_hover)
    kinds = types.CodeActionOptions([types.CodeActionKind.QuickFix])
    server.feature(types.TEXT_DOCUMENT_CODE_ACTION, kinds)(_code_actions)
    server.feature(CLASSIFY)(_classify)
    server.command(RUN_COMMAND)(_run)
    server.command(LIBRARIES_COMMAND)(_run_with_libraries)
    server.command(HINT_COMMAND)(_next_hint)
    server.command(INPUT_COMMAND)(_try_input)
    try:
        server.start_io(from_editor, to_editor)
    finally:
        server.scheduler.stop()
    return 0 if server.was_shut_down else 1


def _initialize(server: Server, params: types.InitializeParams) -> None:
    uris = [folder.uri for folder in params.workspace_folders or ()] or [server.workspace.root_uri or ""]
    server.folders = list(filter(None, map(path_of, uris)))
    server.locale = params.locale
    try:
        server.trust.stated = stated_trust(params.initialization_options)
    except OptionsError as error:
        server.trust.stated = False
        server.tell(f"{error} Until then, no program is run.", types.MessageType.Error)
    server.configure(params.initialization_options)


def _initialized(server: Server, _: types.InitializedParams) -> None:
    """An editor reports the saving of Python files only, so ask it to watch the course files."""
    workspace = server.client_capabilities.workspace
    watching = workspace.did_change_watched_files if workspace else None
    if watching and watching.dynamic_registration:
        options = {"watchers": [{"globPattern": f"**/{COURSE_FILE}"}]}
        registration = types.Registration("course-files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
        server.client_register_capability(types.RegistrationParams([registration]))


def _shutdown(server: Server, _: None) -> None:
    server.was_shut_down = True
    server.scheduler.stop()


async def _did_change_configuration(server: Server, params: types.DidChangeConfigurationParams) -> None:
    sent = params.settings
    workspace = server.client_capabilities.workspace
    if sent is None and workspace and workspace.configuration:
        # Some editors only say that something has changed, and wait to be asked.
        question = types.ConfigurationParams([types.ConfigurationItem(section=SECTION)])
        sent = next(iter(await server.workspace_configuration_async(question)), None)
    server.configure(sent)


def _did_change_folders(server: Server, params: types.DidChangeWorkspaceFoldersParams) -> None:
    removed = [path_of(folder.uri) for folder in params.event.removed]
    added = filter(None, (path_of(folder.uri) for folder in params.event.added))
    server.folders = [*(folder for folder in server.folders if folder not in removed), *added]
    server.reconsider()


def _did_change_watched_files(server: Server, params: types.DidChangeWatchedFilesParams) -> None:
    _follow_changes(server, [change.uri for change in params.changes])


def _follow_changes(server: Server, uris: list[str]) -> None:
    paths = list(filter(None, map(path_of, uris)))
    server.scheduler.repeat_where(lambda document: any(may_depend_on(document, path) for path in paths))


def _did_open(server: Server, params: types.DidOpenTextDocumentParams) -> None:
    file = params.text_document
    _update(server, file.uri, file.version, file.text)
    server.reconsider()


def _did_change(server: Server, params: types.DidChangeTextDocumentParams) -> None:
    file = params.text_document
    if view := server.scheduler.view(file.uri):
        text = changed(view.document.text, params.content_changes, server.encoding)
        _update(server, file.uri, file.version, text)


def _update(server: Server, uri: str, version: int, text: str) -> None:
    path = path_of(uri)
    # An editor may open the course file with us so that we hear of its saves, but it is no program.
    # Nor is a cell without its notebook.
    if not is_course_file(path) and not uri.startswith(CELL_SCHEME):
        server.scheduler.update(uri, version, Document(text, path))


def _did_save(server: Server, params: types.DidSaveTextDocumentParams) -> None:
    server.scheduler.saved(params.text_document.uri)
    _follow_changes(server, [params.text_document.uri])


def _did_close(server: Server, params: types.DidCloseTextDocumentParams) -> None:
    view = server.scheduler.view(params.text_document.uri)
    server.scheduler.close(params.text_document.uri)
    server.clear([view.uri if view else params.text_document.uri])


def _did_open_notebook(server: Server, params: types.DidOpenNotebookDocumentParams) -> None:
    _update_notebook(server, server.notebooks.open(params))


def _did_change_notebook(server: Server, params: types.DidChangeNotebookDocumentParams) -> None:
    if notebook := server.notebooks.change(params, server.encoding):
        _update_notebook(server, notebook)


def _update_notebook(server: Server, notebook: Notebook) -> None:
    document, files = notebook.document(), notebook.cell_files()
    old = server.scheduler.view(notebook.uri)
    # Jupyter's running a cell is a change too, and must not take away what our own run found.
    if old and (old.document, old.cell_files) == (document, files):
        return
    if old:
        kept = {file.uri for file in files.values()}
        server.clear(file.uri for file in old.cell_files.values() if file.uri not in kept)
    if not files:
        server.scheduler.close(notebook.uri)
        return
    server.scheduler.update(notebook.uri, notebook.version, document, files)
    if not old:
        server.reconsider()


def _did_close_notebook(server: Server, params: types.DidCloseNotebookDocumentParams) -> None:
    uri = params.notebook_document.uri
    # The editor's own list of the cells may be empty by now.
    if view := server.scheduler.view(uri):
        server.clear(file.uri for file in view.cell_files.values())
    server.scheduler.close(uri)
    server.notebooks.close(uri)


def _hover(server: Server, params: types.HoverParams) -> types.Hover | None:
    view = server.scheduler.view(server.notebooks.file_of(params.text_document.uri))
    if not view or not (positions := server.positions(view, params.text_document.uri)):
        return None
    kind = hover_format(server.client_capabilities)
    return hover(view.findings, params.position, positions, kind, server.language)


def _code_actions(server: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    view = server.scheduler.view(server.notebooks.file_of(params.text_document.uri))
    if not view or not (positions := server.positions(view, params.text_document.uri)):
        return []
    return quick_fixes(view, params, positions, server.language, server.client_capabilities)


async def _classify(server: Server, params: Any) -> dict[str, object] | None:
    return await _final_classification(server, server.notebooks.file_of(requested_uri(params)))


async def _run(server: Server, *arguments: object) -> dict[str, object] | None:
    uri = _only_uri(server, RUN_COMMAND, arguments)
    server.scheduler.run(uri)
    return await _final_classification(server, uri)


async def _run_with_libraries(server: Server, *arguments: object) -> dict[str, object] | None:
    uri = _only_uri(server, LIBRARIES_COMMAND, arguments)
    server.scheduler.run(uri, with_libraries=True)
    return await _final_classification(server, uri)


async def _next_hint(server: Server, *arguments: object) -> dict[str, object] | None:
    uri = _only_uri(server, HINT_COMMAND, arguments)
    if (view := server.scheduler.view(uri)) and (depth := server.next_hint(view)):
        server.scheduler.deepen(uri, depth)
    return await _final_classification(server, uri)


async def _try_input(server: Server, *arguments: object) -> dict[str, object] | None:
    match arguments:
        case [str(uri), str(typed), bool(with_libraries)]:
            asked = server.scheduler.view(server.notebooks.file_of(uri))
            if asked and asked.document.is_notebook:
                raise JsonRpcInvalidParams(f"{INPUT_COMMAND} is not for notebooks.")
            work = partial(try_input, typed)
            if not (done := await server.scheduler.aside(uri, work, with_libraries=with_libraries)):
                return None
            view, tried = done
            extra = {
                "output": tried.output,
                "isOutputCut": tried.is_output_cut,
                "finished": tried.has_finished,
            }
            return classification(view, tried.diagnosis) | extra
    raise JsonRpcInvalidParams(
        f"{INPUT_COMMAND} takes the uri of an open file, the input, and whether libraries may run."
    )


def _only_uri(server: Server, command: str, arguments: tuple[object, ...]) -> str:
    match arguments:
        case [str(uri)]:
            return server.notebooks.file_of(uri)
    raise JsonRpcInvalidParams(f"{command} takes one argument: the uri of an open file.")


async def _final_classification(server: Server, uri: str) -> dict[str, object] | None:
    view = await server.scheduler.final_view(uri)
    return server.classify(view) if view else None
