"""Several files and the student's own tests, in the real server."""

import pytest
from lsprotocol import types

from lsp.editor import classify, edit, hover, open_file, session, trusted, until

MAIN = "import bank\n\nsaved = bank.load()\nbank.deposit(saved, 25)\n"
BANK = """RATE = 2


def load():
    balance = input()
    return balance

def deposit(balance, amount):
    return balance + amount
"""
MENDED = BANK.replace("input()", "100")
DOUBLE = "def double(n):\n    return n + 2\n"
TESTS = """import unittest
from double import double


class Doubling(unittest.TestCase):
    def test_two(self):
        self.assertEqual(double(2), 4)

    def test_five(self):
        self.assertEqual(double(5), 10, "twice five")

    @unittest.skip("later")
    def test_text(self):
        pass
"""
MARKDOWN = types.ClientCapabilities(
    text_document=types.TextDocumentClientCapabilities(
        hover=types.HoverClientCapabilities(content_format=[types.MarkupKind.Markdown])
    )
)


@pytest.fixture
def write(workspace):
    def write(name, text):
        (workspace / name).parent.mkdir(exist_ok=True)
        (workspace / name).write_text(text)
        return (workspace / name).as_uri()

    return write


def marks(client, uri):
    return sorted((mark.range.start.line + 1, mark.data["role"]) for mark in client.diagnostics.get(uri, ()))


def links(mark):
    return [(each.location.uri, each.location.range.start.line + 1) for each in mark.related_information]


def close(client, uri):
    client.text_document_did_close(types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(uri)))


def report(client, uri, kind=types.FileChangeType.Changed):
    client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([types.FileEvent(uri, kind)]))


async def test_both_files_are_marked_and_linked_until_the_checked_one_closes(workspace, write):
    main, bank = write("main.py", MAIN), write("bank.py", BANK)
    async with session(MARKDOWN, **trusted(workspace)) as client:
        [finding] = (await classify(client, open_file(client, MAIN, main))).findings
        inside = finding.effect.inside
        assert (finding.effect.line, inside.uri, inside.name, inside.line) == (4, bank, "bank.py", 9)
        assert inside.code == "    return balance + amount"
        assert marks(client, main) == [(4, "effect")]
        assert links(client.diagnostics[main][0])[:2] == [(bank, 5), (bank, 9)]
        assert marks(client, bank) == [(5, "cause"), (9, "effect")]
        assert (main, 4) in links(client.diagnostics[bank][0])
        assert (
            f"[line 5 of bank.py]({bank}#L5)"
            in (await hover(client, main, types.Position(3, 2))).contents.value
        )

        answer = await classify(client, open_file(client, BANK, bank))
        [found] = answer.foundElsewhere
        assert (answer.findings, found.origin.name, found.cause.line) == ([], "main.py", 5)
        assert marks(client, bank) == [(5, "cause"), (9, "effect")]
        assert "TypeError" in (await hover(client, bank, types.Position(8, 12))).contents.value

        close(client, bank)
        await classify(client, main)
        assert marks(client, bank) == [(5, "cause"), (9, "effect")]
        close(client, main)
        await classify(client, main)
        assert marks(client, main) == marks(client, bank) == []


async def test_unsaved_text_counts_until_its_file_is_closed(workspace, write):
    main, bank = write("main.py", MAIN), write("bank.py", BANK)
    async with session(**trusted(workspace)) as client:
        await classify(client, open_file(client, MAIN, main))
        edit(client, open_file(client, BANK, bank), 2, "\n" + BANK)
        await classify(client, bank)
        assert marks(client, bank) == [(6, "cause"), (10, "effect")]

        edit(client, bank, 3, MENDED)
        await classify(client, bank)
        assert marks(client, bank) == []
        await until(lambda: not marks(client, main))

        close(client, bank)
        await until(lambda: marks(client, main) and marks(client, bank))
        assert marks(client, bank) == [(5, "cause"), (9, "effect")]


async def test_typing_in_the_checked_file_never_takes_the_others_marks_away(workspace, write):
    main, bank = write("main.py", MAIN), write("bank.py", BANK)
    async with session(**trusted(workspace)) as client:
        await classify(client, open_file(client, MAIN, main))
        edit(client, main, 2, MAIN + "print(saved)\n")
        await until(lambda: client.classifications[-1].version == 2)
        assert marks(client, bank)

        edit(client, main, 3, "import bank\n")
        await classify(client, main)
        assert marks(client, bank) == []


async def test_a_half_typed_line_puts_no_mark_in_another_file(workspace, write):
    main, bank = write("main.py", "import bank\n"), write("bank.py", BANK)
    async with session(**trusted(workspace)) as client:
        await classify(client, open_file(client, "import bank\n", main))
        edit(client, main, 2, "import bank\nbank.deposit(None, 25)\n")
        edit(client, main, 3, "import bank\nbank.deposit(1, 25)\n")
        await classify(client, main)

        assert bank not in client.diagnostics


async def test_a_failing_test_is_marked_once_in_each_file_and_listed(workspace, write):
    double, tests = write("double.py", DOUBLE), write("tests/test_double.py", TESTS)
    async with session(**trusted(workspace)) as client:
        run = (await classify(client, open_file(client, DOUBLE, double))).run
        listed = {test.name.rpartition(".")[2]: test for test in run.tests}
        failed = listed["test_five"]
        assert (run.testsPassed, run.testsTotal, run.assignment) == (1, 2, None)
        assert [listed[name].verdict for name in sorted(listed)] == ["failed", "skipped", "passed"]
        assert (failed.place.inside.uri, failed.place.inside.line) == (tests, 9)
        assert all(text in " ".join(failed.details) for text in ("`10`", "`7`", "twice five"))
        assert marks(client, tests) == [(10, "effect")]
        assert links(client.diagnostics[double][0])[0] == (tests, 10)

        answer = await classify(client, open_file(client, TESTS, tests))
        assert (len(answer.findings), answer.foundElsewhere) == (1, [])
        assert (marks(client, double), marks(client, tests)) == ([(2, "effect")], [(10, "effect")])


async def test_changes_on_disk_are_followed(workspace, write):
    async def after(uri, kind=types.FileChangeType.Changed):
        report(client, uri, kind)
        answer = await classify(client, double)
        return answer.label, answer.run.testsPassed, answer.run.testsTotal

    text = DOUBLE + "\n\nif __name__ == '__main__':\n    print(double(int(input())))\n"
    double = write("double.py", text)
    async with session(**trusted(workspace)) as client:
        await classify(client, open_file(client, text, double))
        tests = write("tests/test_double.py", TESTS)
        assert await after(tests, types.FileChangeType.Created) == ("LogicError", 1, 2)
        assert marks(client, tests)

        (workspace / "tests/test_double.py").unlink()
        assert await after(tests, types.FileChangeType.Deleted) == ("NoError", 0, 0)
        assert marks(client, tests) == []

        write("1.in", "3\n")
        assert await after(write("1.ans", "6\n"), types.FileChangeType.Created) == ("LogicError", 0, 1)
        assert await after(write("1.ans", "5\n")) == ("NoError", 1, 1)


async def test_a_data_file_that_a_module_reads_is_followed(workspace, write):
    write("store.py", "def load():\n    return int(open('count.txt').read())\n")
    write("count.txt", "3")
    text = "import store\nprint(store.load())\n"
    async with session(**trusted(workspace)) as client:
        main = open_file(client, text, write("main.py", text))
        assert (await classify(client, main)).label == "NoError"
        report(client, write("count.txt", "three"))
        await until(lambda: marks(client, main))
        assert client.diagnostics[main][0].code == "ValueError"


async def test_another_files_syntax_error_is_marked_once(workspace, write):
    broken = BANK.replace("def load():", "def load()")
    main, bank = write("main.py", MAIN), write("bank.py", broken)
    async with session(**trusted(workspace)) as client:
        await classify(client, open_file(client, MAIN, main))
        assert (marks(client, main), marks(client, bank)) == ([(1, "effect")], [(4, "effect")])
        await classify(client, open_file(client, broken, bank))
        assert marks(client, bank) == [(4, "effect")]


async def test_a_notebook_marks_its_module_and_is_linked_from_there(workspace, write):
    bank, notebook = write("bank.py", BANK), (workspace / "a.ipynb").as_uri()
    cell = "vscode-notebook-cell:/a.ipynb#one"
    async with session(**trusted(workspace)) as client:
        cells = [types.NotebookCell(types.NotebookCellKind.Code, cell)]
        client.notebook_document_did_open(
            types.DidOpenNotebookDocumentParams(
                types.NotebookDocument(notebook, "jupyter-notebook", 1, cells),
                [types.TextDocumentItem(cell, "python", 1, MAIN)],
            )
        )
        await client.workspace_execute_command_async(types.ExecuteCommandParams("causeline.run", [notebook]))
        assert marks(client, cell) == [(4, "effect")]
        assert marks(client, bank) == [(5, "cause"), (9, "effect")]
        assert (cell, 4) in links(client.diagnostics[bank][0])
