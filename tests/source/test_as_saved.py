"""However a file was saved, and wherever, the diagnosis is the same, or a message names the cause."""

import csv
import json

import pytest

from causeline import Document, Label, Settings, diagnose
from causeline.cli import main
from causeline.core import DocumentError
from causeline.source.reading import read_document
from downloads import zipped
from lsp.editor import classify, open_file, session, trusted

# The first line leaves room for a coding line.
PROGRAMS = {
    "correct": ('# 求和\ntotal = 1 + \\\n    2\n\nprint("总和 是", total)\n', Label.NO_ERROR, []),
    "syntax": ('# 循环\nn = 3\n\nfor i in range(n)\n    print("值 是", i)\n', Label.SYNTAX_ERROR, [(4, 4)]),
    "rule": ('# 年龄\n年龄 = input("几 岁？")\n\nprint("明年", 年龄 + 1)\n', Label.TYPE_ERROR, [(2, 4)]),
    "run": ('# 成绩\nimport json\n\nprint("分 数", json.loads("{}")["小明"])\n', Label.KEY_ERROR, [(4, 4)]),
}
WAYS = {
    "plain": lambda text: text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "mixed line ends": lambda text: text.replace("\n", "\r\n", 2).encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "coding line": lambda text: text.replace("#", "# coding: gbk", 1).encode("gbk"),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "form feed": lambda text: text.replace("\n\n", "\n\f\n").encode(),
    "line separator in a comment": lambda text: text.replace("# ", "# \u2028", 1).encode(),
    "non-breaking spaces in texts": lambda text: (
        text.replace("# ", "#\xa0").replace(" 是", "\xa0是").encode()
    ),
}
SETTINGS = Settings(trial_seconds=0)
MARKS = "name,score\n小明,90\nAda,85\n"
READS_MARKS = """import csv
with open("成绩.csv", encoding="utf-8") as file, open("log.txt", "w") as log:
    rows = list(csv.DictReader(file))
print(rows[0]["name"])
"""


def diagnose_file(path, data):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(data)
    return diagnose(read_document(path), SETTINGS)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program(tmp_path, name, way):
    text, label, lines = PROGRAMS[name]
    plain = diagnose_file(tmp_path / "a.py", text.encode())
    saved = diagnose_file(tmp_path / "第一周 (副本)" / "作业 1.PY", WAYS[way](text))

    assert (saved.label, [(each.cause.line, each.effect.line) for each in saved.findings]) == (label, lines)
    assert [(each.rule, each.effect, each.certainty) for each in saved.findings] == [
        (each.rule, each.effect, each.certainty) for each in plain.findings
    ]
    assert (saved.run.status, saved.notices) == ("ran", ())


async def test_programs_in_an_editor(tmp_path):
    (tmp_path / "第一周").mkdir()
    async with session(**trusted(tmp_path)) as client:
        for name, (text, label, lines) in PROGRAMS.items():
            for way, save in WAYS.items():
                sent = save(text).decode("gbk" if way == "coding line" else "utf-8")
                uri = open_file(client, sent, (tmp_path / "第一周" / f"{name} {way}.py").as_uri())

                assert (await classify(client, uri)).label == label, (name, way)
                marked = {mark.range.start.line + 1 for mark in client.diagnostics[uri]}
                assert {effect for _, effect in lines} <= marked <= {line for pair in lines for line in pair}


def test_non_breaking_spaces_in_code_are_named_once():
    [finding] = diagnose(Document("if 1:\n\xa0\xa0x\xa0= 1\n\xa0\xa0print(x)\n"), SETTINGS).findings

    assert finding.label is Label.SYNTAX_ERROR
    assert "space" in finding.message and finding.edits


@pytest.mark.parametrize("way", ["crlf", "cr", "bom", "no final newline"])
def test_a_notebook(tmp_path, way):
    sources = (["年龄 = '20'\r\n", "n = 1"], "print(n)\rprint(年龄 + 1)")
    cells = [{"cell_type": "code", "source": source} for source in sources]
    data = WAYS[way](json.dumps({"cells": cells}, ensure_ascii=False, indent=1) + "\n")
    [finding] = diagnose_file(path := tmp_path / "作业.IPYNB", data).findings

    assert finding.label is Label.TYPE_ERROR
    assert read_document(path).line_in_cell(finding.effect.line) == (2, 2)


def test_a_notebook_that_jupyter_would_refuse(tmp_path):
    with pytest.raises(DocumentError, match="not UTF-8"):
        diagnose_file(tmp_path / "a.ipynb", '{"cells": [], "作者": "小明"}'.encode("gbk"))


@pytest.mark.parametrize("way", ["plain", "crlf", "cr", "no final newline"])
def test_a_data_file(tmp_path, way):
    (tmp_path / "成绩.csv").write_bytes(WAYS[way](MARKS))
    diagnosis = diagnose_file(tmp_path / "a.py", READS_MARKS.encode())

    assert (diagnosis.run.status, diagnosis.findings) == ("ran", ())


@pytest.mark.parametrize(
    ("saved_as", "read_as", "line", "phrase"),
    [
        ("gbk", "utf-8", 2, "such as GBK"),
        ("utf-16", "utf-8", 2, 'encoding="utf-16"'),
        ("utf-8", "ascii", 2, 'encoding="utf-8"'),
        ("utf-8-sig", "utf-8", 4, 'encoding="utf-8-sig"'),
    ],
)
def test_a_data_file_that_the_program_fails_on(tmp_path, saved_as, read_as, line, phrase):
    (tmp_path / "成绩.csv").write_bytes(MARKS.encode(saved_as))
    [finding] = diagnose_file(tmp_path / "a.py", READS_MARKS.replace("utf-8", read_as).encode()).findings

    assert finding.cause.line == line
    assert phrase in finding.message


def test_a_table_that_pandas_fails_on(tmp_path):
    (tmp_path / "marks.csv").write_bytes(MARKS.encode("gbk"))
    document = Document('import pandas as pd\nprint(pd.read_csv("marks.csv"))\n', tmp_path / "a.py")

    assert [finding.rule for finding in diagnose(document, Settings(run="always")).findings] == [
        "file-encoding"
    ]


def test_submissions_in_a_zip(tmp_path):
    text = PROGRAMS["rule"][0]
    saved = {way: save(text) for way, save in WAYS.items()} | {
        each: text.encode(each) for each in ("GBK", "UTF-16")
    }
    (tmp_path / "全班.zip").write_bytes(zipped({f"{way}/作业.py": data for way, data in saved.items()}))
    options = ["--out", str(tmp_path / "out"), "--run", "never", "--jobs", "1"]

    assert main(["report", str(tmp_path / "全班.zip"), *options]) == 0
    with (tmp_path / "out/report.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["student"]: row for row in csv.DictReader(file)}
    assert {(rows[way]["label"], rows[way]["cause_line"]) for way in WAYS} == {("TypeError", "2")}
    for encoding in ("GBK", "UTF-16"):
        assert rows[encoding]["result"] == "Not checked"
        assert f"saved as {encoding}" in " ".join(rows[encoding].values())
