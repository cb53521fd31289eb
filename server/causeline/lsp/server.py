"""Connects the protocol's messages to the scheduler."""

import logging
from importlib.metadata import version
from pathlib import Path
from typing import Any, BinaryIO

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from causeline import Document, analyse
from causeline.lsp.classification import CLASSIFICATION, CLASSIFY, classification, requested_uri
from causeline.lsp.diagnostics import diagnostic
from causeline.lsp.hover import hover, hover_format
from causeline.lsp.options import SECTION, Options, OptionsError
from causeline.lsp.positions import Positions
from causeline.lsp.scheduler import Analyse, Scheduler, View
from causeline.words import printable


class Server(LanguageServer):
    def __init__(self, analyse: Analyse) -> None:
        # pygls also ends lines at form feeds, so it would misplace incremental edits.
        super().__init__("causeline", version("causeline"), types.TextDocumentSyncKind.Full)
        self.scheduler = Scheduler(analyse, self._show, self._tell)
        self.options = Options()
        self.root: Path | None = None
        self.was_shut_down = False

    def configure(self, sent: object) -> None:
        try:
            self.options = self.options.updated(sent, self.root)
        except OptionsError as error:
            self._tell(f"{error} The settings stay as they were.", types.MessageType.Error)
        self.scheduler.configure(self.options.settings())

    def positions(self, document: Document) -> Positions:
        return Positions(document, self.workspace.position_encoding or types.PositionEncodingKind.Utf16)

    def report_server_error(self, error: Exception, source: object) -> None:
        """pygls would show this to the student, who can do nothing about it."""
        logging.getLogger(__name__).error("Could not handle a message", exc_info=error)

    def _show(self, view: View) -> None:
        positions = self.positions(view.document)
        diagnostics = [diagnostic(finding, view.uri, positions) for finding in view.findings]
        self.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(uri=view.uri, version=view.version, diagnostics=diagnostics)
        )
        if view.diagnosis:
            self.protocol.notify(CLASSIFICATION, classification(view.uri, view.version, view.diagnosis))

    def _tell(self, message: str, kind: types.MessageType = types.MessageType.Warning) -> None:
        self.window_show_message(types.ShowMessageParams(kind, f"Causeline: {printable(message)}"))


def serve(from_editor: BinaryIO, to_editor: BinaryIO) -> int:
    """Answer an editor until it leaves. Returns the exit code that the protocol asks for."""
    server = Server(analyse)
    server.feature(types.INITIALIZE)(_initialize)
    server.feature(types.SHUTDOWN)(_shutdown)
    server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)(_did_change_configuration)
    server.feature(types.TEXT_DOCUMENT_DID_OPEN)(_did_open)
    server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(_did_change)
    server.feature(types.TEXT_DOCUMENT_DID_CLOSE)(_did_close)
    server.feature(types.TEXT_DOCUMENT_HOVER)(_hover)
    server.feature(CLASSIFY)(_classify)
    try:
        server.start_io(from_editor, to_editor)
    finally:
        server.scheduler.stop()
    return 0 if server.was_shut_down else 1


def _initialize(server: Server, params: types.InitializeParams) -> None:
    root = params.workspace_folders[0].uri if params.workspace_folders else server.workspace.root_uri
    server.root = _path(root) if root else None
    server.configure(params.initialization_options)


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


def _did_open(server: Server, params: types.DidOpenTextDocumentParams) -> None:
    file = params.text_document
    server.scheduler.update(file.uri, file.version, Document(file.text, _path(file.uri)))


def _did_change(server: Server, params: types.DidChangeTextDocumentParams) -> None:
    file = params.text_document
    text = server.workspace.get_text_document(file.uri).source
    server.scheduler.update(file.uri, file.version, Document(text, _path(file.uri)))


def _did_close(server: Server, params: types.DidCloseTextDocumentParams) -> None:
    uri = params.text_document.uri
    server.scheduler.close(uri)
    server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri=uri, diagnostics=[]))


def _hover(server: Server, params: types.HoverParams) -> types.Hover | None:
    if not (view := server.scheduler.view(params.text_document.uri)):
        return None
    kind = hover_format(server.client_capabilities)
    return hover(view.findings, params.position, server.positions(view.document), kind)


async def _classify(server: Server, params: Any) -> dict[str, object] | None:
    view = await server.scheduler.final_view(requested_uri(params))
    return classification(view.uri, view.version, view.diagnosis) if view and view.diagnosis else None


def _path(uri: str) -> Path | None:
    path = to_fs_path(uri)
    return Path(path) if path else None
