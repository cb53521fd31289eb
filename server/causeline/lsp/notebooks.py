"""The notebooks that are open in the editor, and their cells."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from lsprotocol import types

from causeline import Document
from causeline.lsp.folders import path_of, uri_key
from causeline.lsp.sync import changed
from causeline.lsp.view import CellFile

CELL_SCHEME = "vscode-notebook-cell:"

# Cells of every kind, since a cell's number is its place among them all. Other schemes, such as the old
# side of a Git comparison, are not the student's work in progress.
SYNC_OPTIONS = types.NotebookDocumentSyncOptions(
    [
        types.NotebookDocumentFilterWithNotebook(
            types.NotebookDocumentFilterNotebookType("jupyter-notebook", scheme=scheme)
        )
        for scheme in ("file", "untitled")
    ]
)


@dataclass
class Notebook:
    uri: str
    version: int
    cells: list[types.NotebookCell]
    texts: dict[str, types.TextDocumentItem] = field(default_factory=dict)

    def open_cells(self, items: Iterable[types.TextDocumentItem]) -> None:
        self.texts |= {uri_key(item.uri): item for item in items}

    def apply(self, change: types.NotebookDocumentCellChanges, encoding: str) -> None:
        if structure := change.structure:
            start = structure.array.start
            self.cells[start : start + structure.array.delete_count] = structure.array.cells or ()
            # Closing comes first: a cell whose language changes is closed and opened under one uri.
            for closed in structure.did_close or ():
                self.texts.pop(uri_key(closed.uri), None)
            self.open_cells(structure.did_open or ())
        updated = {uri_key(cell.document): cell for cell in change.data or ()}
        self.cells = [updated.get(uri_key(cell.document), cell) for cell in self.cells]
        for edit in change.text_content or ():
            if item := self.texts.get(uri_key(edit.document.uri)):
                text = changed(item.text, edit.changes, encoding)
                self.open_cells(
                    [types.TextDocumentItem(item.uri, item.language_id, edit.document.version, text)]
                )

    def document(self) -> Document:
        texts = (item.text if item else None for item in map(self._python_text, self.cells))
        return Document.from_cells(texts, path_of(self.uri))

    def cell_files(self) -> dict[int, CellFile]:
        items = enumerate(map(self._python_text, self.cells), 1)
        return {number: CellFile(item.uri, item.version) for number, item in items if item}

    def _python_text(self, cell: types.NotebookCell) -> types.TextDocumentItem | None:
        item = self.texts.get(uri_key(cell.document))
        return (
            item
            if item and cell.kind == types.NotebookCellKind.Code and item.language_id == "python"
            else None
        )


@dataclass
class Notebooks:
    _open: dict[str, Notebook] = field(default_factory=dict)

    def open(self, params: types.DidOpenNotebookDocumentParams) -> Notebook:
        sent = params.notebook_document
        notebook = self._open[uri_key(sent.uri)] = Notebook(sent.uri, sent.version, list(sent.cells))
        notebook.open_cells(params.cell_text_documents)
        return notebook

    def change(self, params: types.DidChangeNotebookDocumentParams, encoding: str) -> Notebook | None:
        if notebook := self._open.get(uri_key(params.notebook_document.uri)):
            notebook.version = params.notebook_document.version
            if params.change.cells:
                notebook.apply(params.change.cells, encoding)
        return notebook

    def close(self, uri: str) -> None:
        self._open.pop(uri_key(uri), None)

    def file_of(self, uri: str) -> str:
        """Return the uri of the notebook that holds a cell. Any other uri comes back unchanged."""
        key = uri_key(uri)
        return next((notebook.uri for notebook in self._open.values() if key in notebook.texts), uri)
