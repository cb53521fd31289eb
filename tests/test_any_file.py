"""Whatever is read from outside gives a result or a clear error, however it is damaged.

Each test also counts its outcomes, to show that the damage leaves enough whole to get past the first check.
"""

import io
import json
import os
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

import causeline
from bench.reliability.faults import answer_and_errors
from causeline import Assignment, Depth, Document, Settings
from causeline.config.course import load_course
from causeline.config.endpoint import LlmError
from causeline.config.examples import Example, ExampleStore
from causeline.core import DocumentError, UnavailableError, printable
from causeline.instructor.moodle.answer_box import code_in
from causeline.instructor.moodle.conversion import Choices
from causeline.instructor.moodle.export import ExportError, read_questions
from causeline.instructor.moodle.importing import import_questions
from causeline.instructor.moodle.templates import read_template
from causeline.instructor.report.quiz import read_quiz
from causeline.instructor.report.unpacking import SubmissionsError
from causeline.llm.checking import check
from causeline.llm.question import Reply, read_reply
from causeline.lsp.terminal import TerminalRun
from causeline.pipeline.context import load_context
from causeline.pipeline.real_run import explain_crash
from causeline.source.program import Program
from causeline.source.project import load_project
from causeline.source.project.pairs import pairs_beside
from causeline.stages.run import examples
from causeline.stages.run.gathering import own_tests
from damage import PIECES, damaged, damaged_bytes, saved

ROUNDS = int(os.environ.get("CAUSELINE_TEST_ROUNDS", "1"))
"""For a longer search by hand."""
READING = Settings(stages={"syntax", "rules"})
NEVER = Settings(run="never", stages={"syntax", "rules", "run", "cause"})
MORE = [*PIECES, "9" * 5000, "9" * 200_000, "[" * 3000, "-" * 3000, "٣", "\\ud800", "\\u0000", "null", "nan"]
SCRATCHPAD = json.dumps({"answer_code": ["def triple(n):\r\n    return 3 * n"], "test_code": [""]})


@pytest.fixture
def chance(request):
    return random.Random(f"{request.node.name} {ROUNDS}")


def outcomes(count, make, read, *clear_errors):
    """Count what `read` returns, with "refused" for a clear error. Any other error shows its input."""
    counts = Counter()
    for given in (make() for _ in range(count * ROUNDS)):
        try:
            counts[read(given)] += 1
        except clear_errors as error:
            assert str(error).strip()
            counts["refused"] += 1
        except Exception as error:
            error.add_note(f"Given {given!r:.3000}")
            raise
    return counts


def test_a_quizs_responses(chance, tmp_path_factory):
    cell = SCRATCHPAD.replace('"', '""')
    tables = [
        "Last name,First name,ID number,Question 1,Response 1,Right answer 1\r\n"
        f'Lee,Ann,71,Triple it,"{cell}",-\r\nWu,Bo,72,Triple it,"\'-print(1)\nn = 2",-\r\n',
        "Quiz 3\n姓;名;邮箱;答题 1;答题 2\nLee;Ann;ann@example.org;print(1);-\nWu;Bo;;-;x = 1\n",
    ]
    course = [Assignment(name="Triple", files=("*.py",), statement="Triple it")]
    folder, numbers = tmp_path_factory.mktemp("quiz"), iter(range(10**9))

    def read(data):
        (file := folder / "quiz.csv").write_bytes(data)
        return bool(read_quiz(file, chance.choice([course, []]), {}, folder / str(next(numbers))).responses)

    counts = outcomes(200, lambda: saved(chance, damaged(chance, tables, MORE)), read, SubmissionsError)
    assert counts[True] > 50 and counts["refused"] > 20


def test_a_moodle_export(chance, tmp_path):
    export = (Path(__file__).parent / "released/files/quiz.xml").read_text("utf-8")
    fields = {
        "answerpreload": SCRATCHPAD,
        "template": "import math\n{{ STUDENT_ANSWER }}\n{% for TEST in TESTCASES %}\n{{ TEST.testcode }}\n"
        "{% if not loop.last %}\nprint(SEPARATOR)\n{% endif %}\n{% endfor %}\n{{ TEST.extra }}",
        "questiontext": "<p>Write <b>square</b>(n).</p><ol start='2'><li>x&sup2;&#178;</li></ol><pre>a</pre>",
        "grader": "RegexGrader",
        "cputimelimitsecs": "2",
        "name": "Square 2",
    }

    def make():
        name = chance.choice(list(fields))
        texts = fields | {name: damaged(chance, [fields[name]], MORE)}
        added = "".join(f"<{tag}>{escape(text)}</{tag}>" for tag, text in texts.items())
        whole = export.replace("<testcases>", f"{added}<testcases>")
        return saved(chance, damaged(chance, [whole], MORE) if chance.random() < 0.4 else whole)

    def read(data):
        (file := tmp_path / "quiz.xml").write_bytes(data)
        choices = Choices(templates=chance.random() < 0.8, hidden_tests=chance.random() < 0.5)
        imported = import_questions(read_questions(file), choices, NEVER)
        (course := tmp_path / "causeline.toml").write_bytes(imported.files()["causeline.toml"])
        return len(load_course(course).assignments)

    counts = outcomes(150, make, read, ExportError)
    assert counts[1] > 30 and counts[0] > 10 and counts["refused"] > 10


def test_a_template_with_a_very_long_word():
    assert read_template(f"key = '{'a' * 500_000}'\n{{{{ STUDENT_ANSWER }}}}\n").has_private_code


def test_a_scratchpad_with_half_a_surrogate_pair():
    assert code_in('{"answer_code": ["print(\'\\ud83d\')"]}') == "print('?')"


def test_a_terminals_text(chance, tmp_path):
    source = "def mean(marks):\n    return sum(marks) / len(marks)\nname = input('Name? ')\nmean([])\n"
    (path := tmp_path / "mean.py").write_text(source)
    shown = (
        "\x1b]633;C\x07Name? An\b\x1b[Kn\r\nTraceback (most recent call last):\r\n"
        '  File "mean.py", line 4, in <module>\r\n    mean([])\r\n'
        '  File "mean.py", line 2, in mean\r\n    return sum(marks) / len(marks)\r\n'
        "           \x1b[31m~~~~~~~~~~~^~~~~~~~~~~~\x1b[0m\r\n  [Previous line repeated 9 more times]\r\n"
        "ZeroDivisionError: division by zero\r\n"
    )
    commands = ["python mean.py 3 'a b' < typed.txt", "python3 -m mean 2>&1 | more", 'py ".\\mean.py"']
    context = load_context(Document(source, path), NEVER)
    pieces = [*MORE, "\x1b[9D", "\x1b[999C", "\x1b[2;1H", "print", "int", "None", "SyntaxError", "^" * 99]

    def read(given):
        run = TerminalRun(*given, tmp_path, chance.choice([None, 1]))
        assert run.program([tmp_path]) in (path, None)
        if not (own := run.own_run()).crash:
            return "no crash"
        diagnosis, errors = answer_and_errors(context.document, lambda: [explain_crash(context, own)])
        assert errors == []
        return bool(diagnosis.findings)

    counts = outcomes(
        150, lambda: (damaged(chance, commands, pieces), damaged(chance, [shown], pieces)), read
    )
    assert counts[True] > 20 and counts["no crash"] > 10


@pytest.mark.parametrize("name", ["quit", "None", "range"])
def test_an_exception_that_is_named_like_another_built_in(tmp_path, name):
    (path := tmp_path / "game.py").write_text("import rules\nrules.play()\n")
    shown = f'Traceback (most recent call last):\n  File "game.py", line 2, in <module>\nrules.{name}: bye\n'
    run = TerminalRun("python game.py", shown, tmp_path).own_run()

    [finding] = explain_crash(load_context(Document(path.read_text(), path), NEVER), run).findings
    assert (finding.exception, finding.effect.line) == (f"{name}: bye", 2)


def foreseen(folder, name, data, reading):
    """Return whether a missing column is foreseen in a file of these bytes."""
    (folder / name).write_bytes(data)
    source = f"import pandas as pd\ntable = pd.{reading}\nprint(table['age'].mean() + 1, table['agee'])\n"
    document = Document(source, folder / "table.py")
    diagnosis, errors = answer_and_errors(document, lambda: causeline.analyse(document, READING))
    assert errors == []
    return bool(diagnosis.findings)


def test_the_first_rows_of_a_csv_file(chance, tmp_path):
    tables = ['name,age,note\r\nAnn,17,"a, b"\r\nBo,2.5e1,\r\n', "name;age\nAnn;inf\n\nBo;NA\n"]
    options = ["", "", "sep=';'", "header=None", "skiprows=1", "index_col=0", "usecols=[1]", "header=1"]
    numbers = iter(range(10**9))

    def read(data):
        name = f"{next(numbers)}.csv"
        return foreseen(tmp_path, name, data, f"read_csv({name!r}, {chance.choice(options)})")

    counts = outcomes(120, lambda: saved(chance, damaged(chance, tables, MORE)), read)
    assert counts[True] > 50


def test_the_first_rows_of_a_workbook(chance, tmp_path):
    links = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    members = {
        "xl/workbook.xml": f'<w xmlns:r="{links}"><sheet name="Pets" r:id="a"/></w>',
        "xl/_rels/workbook.xml.rels": '<r><Relationship Id="a" Target="worksheets/1.xml"/></r>',
        "xl/sharedStrings.xml": "<s><si><t>name</t></si><si><r><t>age</t></r></si></s>",
        "xl/worksheets/1.xml": '<s><row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" t="s"><v>1</v></c></row>'
        '<row r="2"><c r="A2" t="inlineStr"><is><t>Rex</t></is></c><c r="B2"><v>3</v></c></row></s>',
    }
    numbers = iter(range(10**9))

    def make():
        name, is_zip_damaged = chance.choice(list(members)), chance.random() < 0.3
        with ZipFile(data := io.BytesIO(), "w", ZIP_DEFLATED) as book:
            for each, text in members.items():
                is_whole = is_zip_damaged or each != name
                book.writestr(each, saved(chance, text if is_whole else damaged(chance, [text], MORE)))
        return damaged_bytes(chance, data.getvalue()) if is_zip_damaged else data.getvalue()

    def read(data):
        name, sheet = f"{next(numbers)}.xlsx", chance.choice([0, "Pets"])
        return foreseen(tmp_path, name, data, f"read_excel({name!r}, {sheet!r})")

    counts = outcomes(120, make, read)
    assert counts[True] > 5 and counts[False] > 20


def test_pairs_of_input_and_output(chance, tmp_path):
    program = Program.of(Document("print(int(input()) * 2)\n", tmp_path / "double.py"))

    def read(files):
        for name, data in zip(("1.in", "1.out"), files, strict=True):
            (tmp_path / name).write_bytes(data)
        own_tests(load_project(program, None, {}, None))
        [pair] = pairs_beside(program)
        return any("\r" in text for text in pair.texts())

    counts = outcomes(
        100, lambda: [saved(chance, damaged(chance, ["4\r\né\n"])) for _ in "io"], read, DocumentError
    )
    assert counts[False] > 50 and counts["refused"] > 5 and not counts[True]


def test_finding_tests(chance, tmp_path):
    modules = ['def double(n):\n    """\n    >>> double(2)\n    4\n    """\n    return n * 2\n']
    suites = [
        "import unittest\nfrom double import double\nclass Base(unittest.TestCase): pass\n"
        "class Tests(Base):\n"
        "    def test_two(self):\n        self.assertEqual(double(2), 4)\nif __name__ == '__main__':\n"
        "    unittest.main()\n",
        "import pytest, double\nfrom . import helpers\nfrom ..tools.more import *\n@pytest.fixture\n"
        "def two(): return 2\n@pytest.mark.skip\ndef test_two(two):\n    assert double.double(two) == 4\n",
    ]
    pieces = [*PIECES, "a" * 300, ".", "..", "Tests", "double", "test_double", "conftest"]

    def read(texts):
        files = dict(zip((tmp_path / "double.py", tmp_path / "test_double.py"), texts, strict=True))
        for path, text in files.items():
            path.write_bytes(saved(chance, text))
        path = chance.choice(list(files))
        program = Program.of(Document(files[path], path))
        return bool(program and own_tests(load_project(program, None, {}, None)))

    counts = outcomes(150, lambda: (damaged(chance, modules, pieces), damaged(chance, suites, pieces)), read)
    assert counts[True] > 20


def test_stored_examples(chance, tmp_path):
    store, path = ExampleStore(tmp_path / "examples"), tmp_path / "double.py"
    store.keep(path, [Example(stdin="4\n", stdout="8"), Example(call="double([2])", returns="{1: (4,)}")])
    stored = store.file(path).read_text("utf-8").replace(json.dumps(str(path)), '"PATH"')
    program = Program.of(Document("print('Number?')\nprint(int(input()) * 2)\n", path))

    def read(text):
        store.file(path).write_bytes(saved(chance, text.replace('"PATH"', json.dumps(str(path)))))
        store.follow_rename(path, path)
        return len([examples.test_of(each, program) for each in store.read(path) if not each.problem])

    counts = outcomes(150, lambda: damaged(chance, [stored], MORE), read, UnavailableError)
    assert counts[2] > 5 and counts["refused"] > 50


def test_what_a_student_says_they_expect(chance):
    program = Program.of(Document("def double(n):\n    return n * 2\n"))

    def read(example):
        return bool(example.problem or not examples.test_of(example, program))

    def make():
        given = {"call": "double([2, 'a'])", "returns": "{1: (-4.5, None)}", "stdin": "4\n"}
        name = chance.choice(list(given))
        return Example.model_construct(**given | {name: damaged(chance, [given[name]], MORE)})

    counts = outcomes(300, make, read)
    assert counts[True] > 50 and counts[False] > 50


def test_an_llms_reply(chance):
    claim = {"label": "TypeError", "cause_line": 1, "effect_line": 2, "exception": "TypeError: no"}
    words = "`age` is text. Write: age = int(age). See (x+1)!\n```py\nage + 1\n```"
    answer = json.dumps({"errors": [claim | {"explanation": words}]})
    replies = [
        answer,
        f'<think>Is it {{"errors": []}}?</think>\n```json\n{answer}\n```',
        f"Hm.</think>{answer}",
    ]
    document = Document("age = input()\nprint(age + 1)\n")

    def read(text):
        suggestions = check(read_reply(text, Reply), document, None, chance.choice(list(Depth)))
        assert all(
            printable(str(each.words)) == str(each.words) and each.effect.line <= 2 for each in suggestions
        )
        return len(suggestions)

    counts = outcomes(400, lambda: damaged(chance, replies, [*MORE, "</think>", "<think>"]), read, LlmError)
    assert counts[1] > 50 and counts["refused"] > 50


def test_a_kernels_cells(tmp_path):
    """IPython takes over its process, so this has one of its own."""
    script = Path(__file__).parent / "ipython" / "any_cells.py"
    environment = os.environ | {"IPYTHONDIR": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, script, str(ROUNDS)], cwd=tmp_path, env=environment, capture_output=True, check=True
    )
    found = json.loads((tmp_path / "found.json").read_text("utf-8"))
    assert found["faults"] == [], done.stderr
    assert found["explained"] > 20
