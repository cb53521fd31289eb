import pytest
from lsprotocol import types
from lsprotocol.types import NotebookCellKind, Position, Range

from causeline.lsp.sync import changed
from lsp.editor import CRASH, classify, configure, edit, hover, open_file, run_command, save, session, trusted

CAPABILITIES = types.ClientCapabilities(
    notebook_document=types.NotebookDocumentClientCapabilities(
        types.NotebookDocumentSyncClientCapabilities()
    ),
    workspace=types.WorkspaceClientCapabilities(
        workspace_edit=types.WorkspaceEditClientCapabilities(document_changes=True)
    ),
)


class Notebook:
    """Cells are named by a letter."""

    def __init__(self, client, uri, **texts):
        self.client, self.uri, self.version = client, uri, 1
        languages = {name: "markdown" if name == "m" else "python" for name in texts}
        notebook = types.NotebookDocument(uri, "jupyter-notebook", 1, [self.cell(name) for name in texts])
        items = [self.item(name, text, languages[name]) for name, text in texts.items()]
        client.notebook_document_did_open(types.DidOpenNotebookDocumentParams(notebook, items))

    def at(self, name):
        return f"vscode-notebook-cell:/c%3A/a.ipynb#{name}"

    def cell(self, name, kind=None):
        kind = kind or (NotebookCellKind.Markup if name == "m" else NotebookCellKind.Code)
        return types.NotebookCell(kind, self.at(name))

    def item(self, name, text, language="python"):
        return types.TextDocumentItem(self.at(name), language, 1, text)

    def change(self, **changes):
        self.version += 1
        file = types.VersionedNotebookDocumentIdentifier(self.version, self.uri)
        event = types.NotebookDocumentChangeEvent(cells=types.NotebookDocumentCellChanges(**changes))
        self.client.notebook_document_did_change(types.DidChangeNotebookDocumentParams(file, event))

    def splice(self, start, count, names="", opened=(), closed=""):
        array = types.NotebookCellArrayChange(start, count, [self.cell(name) for name in names])
        gone = [types.TextDocumentIdentifier(self.at(name)) for name in closed]
        self.change(structure=types.NotebookDocumentCellChangeStructure(array, list(opened), gone))

    def type(self, name, place, text):
        file = types.VersionedTextDocumentIdentifier(self.version + 1, self.at(name).replace("c%3A", "C:"))
        change = types.TextDocumentContentChangePartial(place, text)
        self.change(text_content=[types.NotebookDocumentCellContentChanges(file, [change])])

    async def marks(self):
        await classify(self.client, self.uri)
        shown = self.client.diagnostics.items()
        return {uri[-1]: [(m.code, m.range.start.line) for m in marks] for uri, marks in shown if marks}


async def test_marks_follow_the_cells():
    async with session(CAPABILITIES, initialization_options={"trusted": False}) as client:
        assert client.offer.notebook_document_sync
        book = Notebook(client, "untitled:Untitled-1.ipynb", m="# (", a="!ls\nage = input()", b="age + 1")
        assert await book.marks() == {"a": [("TypeError", 1)], "b": [("TypeError", 0)]}
        link = client.diagnostics[book.at("b")][0].related_information[0].location
        assert (link.uri, link.range.start) == (book.at("a"), Position(1, 6))
        assert client.diagnostics[book.at("a")][0].message.endswith("TypeError on line 1 of cell 3.")
        assert "line 1 of cell 3" in (await hover(client, book.at("a"), Position(1, 7))).contents.value
        assert await hover(client, book.at("m"), Position(0, 1)) is None

        book.splice(1, 2, "ba")
        assert await book.marks() == {"b": [("NameError", 0)]}
        book.splice(1, 0, "c", opened=[book.item("c", "age = 1")])
        assert await book.marks() == {}
        book.change(data=[book.cell("c", NotebookCellKind.Markup)])
        assert await book.marks() == {"b": [("NameError", 0)]}
        book.splice(2, 1, "b", opened=[book.item("b", "age + 1", "sql")], closed="b")
        assert await book.marks() == {}
        book.splice(0, 0, "de", opened=[book.item("d", "nope"), book.item("e", "nor_this")])
        assert set(await book.marks()) == {"d", "e"}
        book.splice(0, 1, closed="d")
        assert set(await book.marks()) == {"e"}

        closing = types.DidCloseNotebookDocumentParams(types.NotebookDocumentIdentifier(book.uri), [])
        client.notebook_document_did_close(closing)
        assert await book.marks() == {}


async def test_a_quick_fix_in_a_cell():
    async with session(CAPABILITIES, initialization_options={"trusted": False}) as client:
        book = Notebook(client, "file:///c%3A/a.ipynb", a="total = 1", b="# \f\nprint('😀', total)")
        book.type("b", Range(Position(1, 15), Position(1, 16)), "")
        answer = await classify(client, book.at("b"))
        assert [(cell.cell, cell.version) for cell in answer.cells] == [(1, 1), (2, 2)]
        assert (answer.uri, answer.findings[0].effect.cell, answer.findings[0].effect.line) == (
            book.uri,
            2,
            2,
        )

        place = Range(Position(1, 12), Position(1, 16))
        file, context = types.TextDocumentIdentifier(book.at("b")), types.CodeActionContext([])
        [fix] = await client.text_document_code_action_async(types.CodeActionParams(file, place, context))
        [change] = fix.edit.document_changes
        assert (change.text_document.uri, change.text_document.version) == (book.at("b"), 2)
        assert (change.edits[0].range, change.edits[0].new_text) == (place, "total")


async def test_a_notebook_runs_only_on_command(workspace):
    async with session(CAPABILITIES, **trusted(workspace, run="always", trialSeconds=0)) as client:
        book = Notebook(client, (workspace / "a.ipynb").as_uri(), a="# data.txt", b=CRASH)

        async def run():
            return (await classify(client, book.uri)).run

        save(client, book.uri)
        assert (await run()).message == "Not run yet: a notebook is run only when you ask."
        for after in (
            lambda: book.type("a", Range(Position(0, 1), Position(0, 1)), " "),
            lambda: save(client, (workspace / "data.txt").as_uri()),
            lambda: configure(client, run="safe"),
        ):
            await run_command(client, book.at("a"))
            book.change(data=[book.cell("b")])
            assert await book.marks() == {"b": [("KeyError", 1)]}
            after()
            assert (await run()).status == "not-allowed"

        # Sent as a plain file, a cell would be run at every edit.
        assert await classify(client, open_file(client, CRASH, book.at("z"))) is None


async def test_spellings_of_a_drive_letter_are_one_file():
    async with session(initialization_options={"trusted": False}) as client:
        uri = open_file(client, "x = 1", "file:///c%3A/a.py")
        edit(client, "file:///C:/a.py", 2, "nope")
        assert (await classify(client, "file:///c:/a.py")).label == "NameError"
        assert list(client.diagnostics) == [uri]

        closing = types.DidCloseTextDocumentParams(types.TextDocumentIdentifier("file:///C%3a/a.py"))
        client.text_document_did_close(closing)
        assert await classify(client, uri) is None
        assert not client.diagnostics[uri]


@pytest.mark.parametrize(
    ("start", "end", "result"),
    [((0, 1), (1, 0), "a_c\n"), ((0, 99), (0, 99), "a\u2028b_\r\nc\n"), ((1, 1), (9, 0), "a\u2028b\r\nc_")],
)
def test_a_change_to_part_of_a_text(start, end, result):
    change = types.TextDocumentContentChangePartial(Range(Position(*start), Position(*end)), "_")

    assert changed("a\u2028b\r\nc\n", [change], "utf-16") == result


@pytest.mark.parametrize(("is_trusted", "marks"), [(True, {"b": [("OtherError", 0)]}), (False, {})])
async def test_the_libraries_are_asked_about_a_notebook_that_is_not_run(workspace, is_trusted, marks):
    options = {"trusted": is_trusted}
    async with session(CAPABILITIES, folder=workspace, initialization_options=options) as client:
        book = Notebook(client, (workspace / "a.ipynb").as_uri(), a="import numpy as np", b="np.aray([1])")
        assert await book.marks() == marks
