"""Following the files and notebooks that the editor opens, changes, saves and closes."""

import os

from lsprotocol import types

from causeline import Document
from causeline.core import UnavailableError
from causeline.lsp.folders import is_course_file, path_of
from causeline.lsp.notebooks import CELL_SCHEME, Notebook
from causeline.lsp.server import Server
from causeline.lsp.sync import changed
from causeline.source.project.layout import real_path


def follow_documents(server: Server) -> None:
    server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)(_did_change_watched_files)
    server.feature(types.TEXT_DOCUMENT_DID_OPEN)(_did_open)
    server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(_did_change)
    server.feature(types.TEXT_DOCUMENT_WILL_SAVE)(_will_save)
    server.feature(types.TEXT_DOCUMENT_DID_SAVE)(_did_save)
    server.feature(types.TEXT_DOCUMENT_DID_CLOSE)(_did_close)
    everything = types.FileOperationFilter(types.FileOperationPattern("**/*"), "file")
    renames = types.FileOperationRegistrationOptions([everything])
    server.feature(types.WORKSPACE_DID_RENAME_FILES, renames)(_did_rename)
    server.feature(types.NOTEBOOK_DOCUMENT_DID_OPEN)(_did_open_notebook)
    server.feature(types.NOTEBOOK_DOCUMENT_DID_CHANGE)(_did_change_notebook)
    server.feature(types.NOTEBOOK_DOCUMENT_DID_CLOSE)(_did_close_notebook)


def _did_change_watched_files(server: Server, params: types.DidChangeWatchedFilesParams) -> None:
    _follow_changes(server, [change.uri for change in params.changes if not _is_only_its_content(change)])


def _is_only_its_content(change: types.FileEvent) -> bool:
    """Whether a folder is reported just because a file in it changed, which is reported too."""
    return change.type == types.FileChangeType.Changed and os.path.isdir(path_of(change.uri) or "")  # noqa: PTH112


def _follow_changes(server: Server, uris: list[str]) -> None:
    for uri in uris:
        server.course_files.follow_disk(uri)
    server.scheduler.follow_disk(list(filter(None, map(path_of, uris))))


def _did_open(server: Server, params: types.DidOpenTextDocumentParams) -> None:
    file = params.text_document
    _update(server, file.uri, file.version, file.text)
    server.course_files.follow_course_of(path_of(file.uri))
    server.reconsider()


def _did_change(server: Server, params: types.DidChangeTextDocumentParams) -> None:
    file = params.text_document
    if view := server.scheduler.view(file.uri):
        text = changed(view.document.text, params.content_changes, server.encoding)
        _update(server, file.uri, file.version, text)
    elif (old := server.course_files.text(file.uri)) is not None:
        _update(server, file.uri, file.version, changed(old, params.content_changes, server.encoding))


def _update(server: Server, uri: str, version: int, text: str) -> None:
    path = path_of(uri)
    if is_course_file(path):
        server.course_files.update(uri, version, text)
    elif not uri.startswith(CELL_SCHEME):  # A cell without its notebook is no program.
        server.second_opinions.forget(uri)
        server.scheduler.update(uri, version, Document(text, path))


def _will_save(server: Server, params: types.WillSaveTextDocumentParams) -> None:
    server.second_opinions.will_save(params.text_document.uri, params.reason)
    if params.reason != types.TextDocumentSaveReason.AfterDelay:
        server.scheduler.stop_typing(params.text_document.uri)


def _did_save(server: Server, params: types.DidSaveTextDocumentParams) -> None:
    _follow_changes(server, [params.text_document.uri])
    server.scheduler.saved(params.text_document.uri)
    server.second_opinions.saved(params.text_document.uri)


def _did_close(server: Server, params: types.DidCloseTextDocumentParams) -> None:
    server.second_opinions.forget(params.text_document.uri)
    server.close(params.text_document.uri)
    server.course_files.close(params.text_document.uri)


def _did_rename(server: Server, params: types.RenameFilesParams) -> None:
    """The student's own tests go with their program."""
    for renamed in params.files:
        old, new = path_of(renamed.old_uri), path_of(renamed.new_uri)
        try:
            moved = server.examples.follow_rename(real_path(old), real_path(new)) if old and new else {}
        except UnavailableError as error:
            server.tell(str(error))
            continue
        for path, examples in moved.items():
            if view := server.scheduler.view_at(path):
                server.scheduler.follow_examples(view.uri, examples)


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
    server.second_opinions.forget(notebook.uri)
    if old:
        kept = {file.uri for file in files.values()}
        server.clear(file.uri for file in old.cell_files.values() if file.uri not in kept)
    if not files:
        if old:
            server.close(notebook.uri)
        return
    server.scheduler.update(notebook.uri, notebook.version, document, files)
    if not old:
        server.reconsider()


def _did_close_notebook(server: Server, params: types.DidCloseNotebookDocumentParams) -> None:
    uri = params.notebook_document.uri
    server.second_opinions.forget(uri)
    if server.scheduler.view(uri):
        server.close(uri)
    server.notebooks.close(uri)
