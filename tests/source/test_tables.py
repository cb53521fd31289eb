"""Tables as people really save them. What is known from a file's first rows must be what pandas reads."""

import ast
import gzip
import os
import zipfile

import pandas as pd
import pytest

from causeline import Document, Settings, Stage, diagnose
from causeline.source.inference.libraries.data import table_of
from causeline.source.inference.libraries.disk import SAMPLE_SIZE, Disk
from causeline.source.program import Program

PLAIN = "name,âge,score\nZoë,3,4.5\nBo,5,\nCy,2,3.0\n"
LONG = PLAIN + 'Di,1,2.5\n"Ed\nJr",2,3.5\n' * (SAMPLE_SIZE // 10)
EUROPEAN = PLAIN.replace(",", ";").replace(".", ",")
SPREADSHEET = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

# Each has the file, and the options that it is read with.
READABLE = {
    "plain": (PLAIN.encode(), ""),
    "byte order mark": (PLAIN.encode("utf-8-sig"), ""),
    "byte order mark read as Latin-1": (PLAIN.encode("utf-8-sig"), "encoding='latin-1'"),
    "CRLF": (PLAIN.replace("\n", "\r\n").encode(), ""),
    "CR": (PLAIN.replace("\n", "\r").encode(), ""),
    "CR, long": (LONG.replace("\n", "\r").encode(), ""),
    "no last newline": (PLAIN.strip().encode(), ""),
    "blank lines": (f"\n\n{PLAIN}\n \n".encode(), ""),
    "only names": (b"name,age\n", ""),
    "semicolons": (EUROPEAN.encode(), "sep=';', decimal=','"),
    "semicolons, not said": (PLAIN.replace(",", ";").encode(), ""),
    "tabs": (PLAIN.replace(",", "\t").encode(), "sep='\\t'"),
    "Latin-1": (PLAIN.encode("latin-1"), "encoding='latin-1'"),
    "GBK": ("姓名,年龄\n小明,3\n".encode("gbk"), "encoding='gbk'"),
    "UTF-16": (PLAIN.encode("utf-16"), "encoding='utf-16'"),
    "UTF-16, long": (LONG.encode("utf-16"), "encoding='utf-16'"),
    "quoted newlines": (b'"first\nname","a ""b"", c"\n"Ada\nL",1\n', ""),
    "spaces": (b"name, age \nAda, 3\n", ""),
    "spaces, skipped": (b"name, age \nAda, 3\n", "skipinitialspace=True"),
    "same and no names": (b"a,a,,a\n1,2,3,4\n", ""),
    "saved twice with its index": (b",Unnamed: 0,a\n0,0,1\n", ""),
    "a comma after each row": (b"name,age\nAda,3,\nBo,5,\n", ""),
    "a title": (f"Our pets\n{PLAIN}".encode(), ""),
    "a title, skipped": (f"Our pets\n\n{PLAIN}".encode(), "skiprows=2"),
    "no names": (b"1,2\n3,4\n", "header=None"),
    "own names": (b"1,2\n3,4\n", "names=['a', 'b']"),
}
# Each also has some words of the message.
UNREADABLE = {
    "empty": (b"", "", "is empty"),
    "Latin-1": (PLAIN.encode("latin-1"), "", "isn't saved in the encoding `utf-8`"),
    "UTF-16": (PLAIN.encode("utf-16"), "", "isn't saved in the encoding `utf-8`"),
    "decimal commas": (b"name;score\nAda;4\nBo;4,5\n", "", "has `';'` in it"),
    "a title of two lines": (f"Our pets\nMay\n{PLAIN}".encode(), "", "Values there: 1"),
    "a comma in a value": (b"name,age\nAda,3\nBo, Jr,5\n", "", "later line: 3"),
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path.resolve()


def foreseen(folder, call):
    """What is known of the table that a call gives."""
    program = Program.of_valid(f"import pandas as pd\n{call}")
    program = Program(program.document, program.scopes, find_disk=lambda: Disk((folder,), folder))
    assert program.flow.failures == []
    return table_of(program.flow.value_of(next(program.nodes(ast.Call))))


def findings(folder, code):
    document = Document(f"import pandas as pd\n{code}", path=folder / "main.py")
    diagnosis = diagnose(document, Settings(stages={Stage.SYNTAX, Stage.RULES}))
    assert diagnosis.notices == ()
    return diagnosis.findings


@pytest.mark.parametrize("name", READABLE)
def test_the_columns_are_those_that_pandas_reads(folder, name):
    content, options = READABLE[name]
    (folder / "t.csv").write_bytes(content)
    call = f"pd.read_csv('t.csv', {options})"
    table, real = foreseen(folder, call), eval(call, {"pd": pd})

    assert list(table.columns) == list(real.columns)
    assert table.rows.count in (None, len(real))


@pytest.mark.parametrize("name", UNREADABLE)
def test_a_file_that_pandas_cannot_read_is_reported(folder, name):
    content, options, words = UNREADABLE[name]
    (folder / "t.csv").write_bytes(content)
    call = f"pd.read_csv('t.csv', {options})"
    [finding] = findings(folder, f"print({call}['name'])")

    with pytest.raises(ValueError) as raised:
        eval(call, {"pd": pd})
    assert (finding.rule, finding.error_name) == ("unreadable-table", raised.type.__name__)
    assert words in finding.message


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("t.csv.gz", gzip.compress(PLAIN.encode()), ""),
        ("t.csv", b"a\0b\n", ""),
        ("t.csv", PLAIN.encode(), "encoding='rot13'"),
        ("t.csv", PLAIN.encode("latin-1"), "encoding_errors='replace'"),
        ("t.csv", PLAIN.encode(), "sep=None"),
        ("t.csv", PLAIN.encode(), "comment='#'"),
        ("t.csv", b"a,b\n1,2\n1,2,3\n", "on_bad_lines='skip'"),
        ("t.csv", b"x" * 3 * SAMPLE_SIZE, ""),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_understood_is_unknown(folder, name, content, options):
    (folder / name).write_bytes(content)
    assert foreseen(folder, f"pd.read_csv({name!r}, {options})").columns is None


def test_only_the_start_of_a_huge_file_is_read(folder):
    (folder / "t.csv").write_bytes(LONG.encode() + b"\xff\0" * 1000)
    table = foreseen(folder, "pd.read_csv('t.csv')")

    assert (list(table.columns), table.rows.count) == (["name", "âge", "score"], None)


def test_a_changed_file_is_read_anew(folder):
    code = "print(pd.read_csv('t.csv')['age'])"
    (folder / "t.csv").write_bytes(b"Age\n1\n")
    assert [each.rule for each in findings(folder, code)] == ["missing-column"]

    (folder / "t.csv").write_bytes(b"age\n12\n")
    assert findings(folder, code) == ()


@pytest.mark.parametrize("name", ["../secret.csv", ".hidden.csv", "link.csv", "pipe.csv"])
@pytest.mark.skipif(os.name == "nt", reason="It needs links and pipes.")
def test_only_what_a_run_could_read_is_read(folder, name):
    (own := folder / "own").mkdir()
    for path in (folder / "secret.csv", own / ".hidden.csv"):
        path.write_bytes(b"password\n1\n")
    (own / "link.csv").symlink_to(folder / "secret.csv")
    os.mkfifo(own / "pipe.csv")

    assert foreseen(own, f"pd.read_csv({name!r})").columns is None


def test_a_program_that_is_not_saved_misses_no_file():
    assert (
        diagnose(
            Document("import pandas as pd\nprint(pd.read_csv('t.csv')['a'])"), Settings(run="never")
        ).findings
        == ()
    )


def save_workbook(path, first_row):
    """Write two sheets as Excel does, with the texts in a list of their own."""
    texts = "<si><t>name</t></si><si><r><t>sco</t></r><r><t>re</t></r></si><si><t>Ada</t></si>"
    body = '<row r="2"><c r="A2" t="s"><v>2</v></c><c r="C2"><v>4.5</v></c></row>'
    other = '<row r="1"><c r="A1" t="inlineStr"><is><t>owner</t></is></c></row>'
    sheets = '<sheet name="Pets" r:id="b"/><sheet name="Owners" r:id="a"/>'
    links = (
        '<Relationship Id="a" Target="/xl/worksheets/1.xml"/><Relationship Id="b" Target="worksheets/2.xml"/>'
    )
    members = {
        "workbook.xml": f"<sheets>{sheets}</sheets>",
        "_rels/workbook.xml.rels": links,
        "sharedStrings.xml": texts,
        "worksheets/1.xml": f"<sheetData>{other}</sheetData>",
        "worksheets/2.xml": f"<sheetData>{first_row}{body}</sheetData>",
    }
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as book:
        for name, inside in members.items():
            book.writestr(f"xl/{name}", f'<top xmlns="{SPREADSHEET}" xmlns:r="{RELATIONS}">{inside}</top>')


NAMES = '<row r="1"><c r="A1" t="s"><v>0</v></c><c r="C1" t="s"><v>1</v></c></row>'


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ("", ["name", "Unnamed: 1", "score"]),
        ("'Owners'", ["owner"]),
        ("sheet_name=1", ["owner"]),
        ("usecols=['name', 'score'], index_col='name'", ["score"]),
        ("usecols='A:C'", None),
        ("header=None", None),
        ("skiprows=1", None),
    ],
)
def test_a_workbooks_columns(folder, options, names):
    save_workbook(folder / "t.xlsx", NAMES)
    columns = foreseen(folder, f"pd.read_excel('t.xlsx', {options})").columns

    assert (columns and list(columns)) == names


@pytest.mark.parametrize(
    ("code", "rule", "words"),
    [
        ("pd.read_excel('t.xlsx')['Score']", "missing-column", "`'score'`"),
        ("pd.read_excel('t.xlsx')['name'].astype(float)", "text-column", "`'Ada'`"),
        ("pd.read_excel('t.xlsx', sheet_name='pets')", "unreadable-table", "`'Pets', 'Owners'`"),
        ("pd.read_csv('t.xlsx')", "unreadable-table", "Excel workbook"),
    ],
)
def test_mistakes_with_a_workbook(folder, code, rule, words):
    save_workbook(folder / "t.xlsx", NAMES)
    [finding] = findings(folder, f"print({code})")

    assert finding.rule == rule
    assert words in finding.message


@pytest.mark.parametrize("first_row", ["", '<row r="1"><c r="A1"><v>2024</v></c></row>', "<row"])
def test_a_sheet_without_a_row_of_texts_is_unknown(folder, first_row):
    save_workbook(folder / "t.xlsx", first_row)
    assert foreseen(folder, "pd.read_excel('t.xlsx')").columns is None


def test_all_sheets_are_no_table_and_a_damaged_workbook_is_unknown(folder):
    save_workbook(folder / "t.xlsx", NAMES)
    (folder / "cut.xlsx").write_bytes((folder / "t.xlsx").read_bytes()[:300])

    assert findings(folder, "print(pd.read_excel('t.xlsx', sheet_name=None)['Pets'])") == ()
    assert foreseen(folder, "pd.read_excel('cut.xlsx')").columns is None
