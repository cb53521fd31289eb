"""The files that the soak edits: their kinds, which `exercises.toml` lists, and how one is edited."""

import random
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from lsprotocol import types
from pydantic import BaseModel, ConfigDict
from pygls.lsp.client import LanguageClient

_PADDING = "'#'\n" * 4


class Kind(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    programs: list[tuple[str, str]]
    """Each with the label that it must get."""
    beside: dict[str, str] = {}
    """The other files that lie on disk, by name."""
    example: dict[str, str] | None = None
    """What the student says that they expect."""
    typed: str | None = None
    """What the student types when they run the program in a terminal."""
    first_cell: str | None = None


def kinds() -> dict[str, Kind]:
    tables = tomllib.loads((files(__package__) / "exercises.toml").read_text("utf-8"))
    return {name: Kind.model_validate(table) for name, table in tables.items()}


@dataclass
class Exercise:
    """One open file. `program` is its present text, and `shown` its last diagnostics."""

    folder: Path
    number: int
    name: str
    kind: Kind
    version: int = 0
    label: str = "NoError"
    program: str = ""
    shown: types.PublishDiagnosticsParams | None = None

    @property
    def is_notebook(self) -> bool:
        return self.kind.first_cell is not None

    @property
    def path(self) -> Path:
        return self.folder / f"exercise{self.number}.{'ipynb' if self.is_notebook else 'py'}"

    @property
    def uri(self) -> str:
        return self.path.as_uri()

    @property
    def edited_uri(self) -> str:
        """The uri of the text that is edited, and for which diagnostics come."""
        return self._cell_uri(2) if self.is_notebook else self.uri

    @property
    def shown_version(self) -> int:
        return (self.shown.version or 0) if self.shown else -1

    def save(self) -> list[Path]:
        """Write the file and those beside it, and return their paths."""
        texts = {self.folder / self._filled(name): text for name, text in self.kind.beside.items()}
        for path, text in (texts := {self.path: self.program, **texts}).items():
            path.write_text(self._filled(text), "utf-8")
        return list(texts)

    def open(self, client: LanguageClient) -> None:
        self._write(*self.kind.programs[0])
        item = types.TextDocumentItem(self.edited_uri, "python", 0, self.program)
        if self.kind.first_cell is None:
            client.text_document_did_open(types.DidOpenTextDocumentParams(item))
            return
        items = [types.TextDocumentItem(self._cell_uri(1), "python", 0, self.kind.first_cell), item]
        cells = [types.NotebookCell(types.NotebookCellKind.Code, each.uri) for each in items]
        notebook = types.NotebookDocument(self.uri, "jupyter-notebook", 0, cells)
        client.notebook_document_did_open(types.DidOpenNotebookDocumentParams(notebook, items))

    def edit(self, client: LanguageClient, version: int, rng: random.Random) -> None:
        self.version = version
        self._write(*rng.choice(self.kind.programs))
        text = types.VersionedTextDocumentIdentifier(version=version, uri=self.edited_uri)
        changes = [types.TextDocumentContentChangeWholeDocument(self.program)]
        if not self.is_notebook:
            client.text_document_did_change(types.DidChangeTextDocumentParams(text, changes))
            return
        cells = types.NotebookDocumentCellChanges(
            text_content=[types.NotebookDocumentCellContentChanges(text, changes)]
        )
        client.notebook_document_did_change(
            types.DidChangeNotebookDocumentParams(
                types.VersionedNotebookDocumentIdentifier(version, self.uri),
                types.NotebookDocumentChangeEvent(cells=cells),
            )
        )

    def terminal_run(self) -> dict[str, str]:
        """Return the student's run of the present text, as an editor reads it from its terminal."""
        shown = subprocess.run(
            [sys.executable, "-I", self.save()[0]],
            input=f"{self.kind.typed}\n",
            capture_output=True,
            text=True,
            timeout=60,
            check=False,
        )
        output = shown.stdout.replace("? ", f"? {self.kind.typed}\n", 1) + shown.stderr
        return {"command": f"python {self.path.name}", "output": output, "folder": self.folder.as_uri()}

    def _write(self, label: str, program: str) -> None:
        # A small edit would count as typing, during which a mark keeps its old words on purpose.
        self.label, self.program = label, self._filled(program + _PADDING)

    def _filled(self, text: str) -> str:
        return text.replace("#", str(self.version)).replace("@", str(self.number))

    def _cell_uri(self, number: int) -> str:
        return f"vscode-notebook-cell:{self.uri.removeprefix('file://')}#{number}"
