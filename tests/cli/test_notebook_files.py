import json
from pathlib import Path

import pytest

from causeline.cli import main
from causeline.core import DocumentError
from causeline.source.reading import read_document


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def code(source, **fields):
    return {"cell_type": "code", "source": source, "metadata": {}, "outputs": [], **fields}


def write(name, *cells, language="python"):
    metadata = {"kernelspec": {"language": language}}
    Path(name).write_text(json.dumps({"nbformat": 4, "metadata": metadata, "cells": cells}))
    return name


AGE = ({"cell_type": "markdown", "source": "# Age ("}, code(["!ls\r\n", "age = input()"]), code("age + 1"))


def test_json_places_have_their_cell(capsys):
    assert main(["check", "--run", "never", "--format", "json", write("a.ipynb", *AGE)]) == 1
    line = json.loads(capsys.readouterr().out)

    assert line["findings"][0]["cause"] == {
        "cell": 2,
        "line": 2,
        "column": 7,
        "end_line": 2,
        "end_column": 14,
    }
    assert (line["findings"][0]["effect"]["cell"], line["run"]["status"]) == (3, "not-allowed")


def test_the_excerpt_names_the_cells(capsys):
    main(["check", write("a.ipynb", *AGE)])
    lines = capsys.readouterr().out.splitlines()

    assert lines[0] == "TypeError in a.ipynb, cell 3, line 1"
    assert lines[3:5] + lines[6:8] == ["  cell 2", "  2 | age = input()", "  cell 3", "  1 | age + 1"]


def test_other_languages_are_left_alone(capsys):
    write("r.ipynb", code("x <- c(1"), language="R")
    write("sql.ipynb", code("select 1 from a", metadata={"vscode": {"languageId": "sql"}}))

    assert main(["check", "--run", "never", "."]) == 0
    assert "no errors in 1 file" in capsys.readouterr().out
    assert main(["check", "r.ipynb"]) == 2
    assert "This notebook is in R" in capsys.readouterr().err


def test_outputs_do_not_count_towards_the_size():
    name = write("a.ipynb", code("x = 1", outputs=[{"data": {"image/png": "A" * 3_000_000}}]))

    assert read_document(Path(name)).lines == ("", "x = 1")


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b'{"cells": [\n{"cell_type"', "not valid JSON, at line 2"),
        (b"[" * 100_000, "not valid JSON"),
        (b'{"cells": [\n<<<<<<< HEAD\n', "merge conflict"),
        (b"<!DOCTYPE html>", "web page"),
        (b'{"cells": ["\xe9"]}', "not UTF-8"),
        (b"", "empty file"),
        (b"[]", "no list of cells"),
        (b'{"worksheets": []}', "old format"),
        (b'{"cells": [7]}', "cell 1 has no `cell_type`"),
        (b'{"cells": [{"cell_type": "code", "source": [1]}]}', "`source` of cell 1"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_notebook(data, reason):
    Path("a.ipynb").write_bytes(data)

    with pytest.raises(DocumentError, match=reason):
        read_document(Path("a.ipynb"))
