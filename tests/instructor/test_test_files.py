"""Courses with files of tests and folders of pairs, in the usual layouts: check, build and report."""

import csv
import shutil
from pathlib import Path

import pytest

from causeline.config.course import load_course
from downloads import lay_out

RIGHT = "def double(n):\n    twice = n * 2\n    return twice\n"
WRONG = "def double(n):\n    return n * n\n"
STUB = "def double(n):\n    pass\n"
UNITTEST = """import unittest
from double import double

class Double(unittest.TestCase):
    def test_two(self):
        self.assertEqual(double(2), 4)

    def test_three(self):
        self.assertEqual(double(3), 6)
"""
HIDDEN = """from pathlib import Path
from double import double
from marking import LARGE

def test_quokka():
    assert double(LARGE) == int((Path(__file__).parent / "large.txt").read_text())
"""


def course(*tests, files='"double.py"', keys='reference = "solutions/mine.py"', top=""):
    tables = "".join(f"[[assignment.test]]\n{test}\n" for test in tests)
    return f'version = 1\n{top}\n[[assignment]]\nname = "Double"\nfiles = [{files}]\n{keys}\n{tables}'


BESIDE = {
    "causeline.toml": course(
        'file = "double_test.py"', keys='reference = ".meta/example.py"\nstarter = "double.py"'
    ),
    "double.py": STUB,
    "double_test.py": UNITTEST,
    ".meta/example.py": RIGHT,
}
WITH_HIDDEN = {
    "causeline.toml": course('file = "tests/test_double.py"', 'file = "tests/test_more.py"\nhidden = true'),
    "solutions/mine.py": RIGHT,
    "tests/__init__.py": "",
    "tests/test_double.py": UNITTEST,
    "tests/test_more.py": HIDDEN,
    "tests/marking.py": "LARGE = 617\n",
    "tests/large.txt": "1234\n",
}
WITH_FIXTURES = {
    "causeline.toml": course('file = "tests/test_double.py"'),
    "solutions/mine.py": RIGHT,
    "conftest.py": """import pytest
from tests.cases import read

@pytest.fixture
def cases():
    return read()
""",
    "tests/cases.py": """from pathlib import Path
def read():
    return [[*map(int, p.read_text().split())] for p in sorted((Path(__file__).parent / "rows").iterdir())]
""",
    "tests/rows/a.txt": "2 4",
    "tests/rows/b.txt": "3 6",
    "tests/test_double.py": """import pytest
from double import double

@pytest.mark.parametrize("row", [0, 1])
def test_row(cases, row):
    assert double(cases[row][0]) == cases[row][1]
""",
}
IN_SRC = {
    "causeline.toml": course('file = "test/test_double.py"', files='"src/double.py"'),
    "solutions/mine.py": "print(int(input('Number: ')) * 2)\n",
    "src/__init__.py": "",
    "test/__init__.py": "",
    "kit/__init__.py": "",
    "kit/loading.py": """import importlib, sys
def printed_by(module):
    start = len(sys.stdout.getvalue())
    importlib.reload(module)
    return sys.stdout.getvalue()[start:].strip()
""",
    "test/test_double.py": """import importlib, unittest
from unittest.mock import patch
from kit.loading import printed_by

class Double(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        with patch("builtins.input", return_value="0"):
            cls.module = importlib.import_module("src.double")

    def test_three(self):
        with patch("builtins.input", return_value="3"):
            self.assertEqual(printed_by(self.module), "6", "Twice 3 is 6.")
""",
}
PAIRS = {
    "causeline.toml": course('folder = "data/sample"', 'folder = "data/more"\nhidden = true'),
    "solutions/mine.py": "print(int(input()) * 2)\n",
    "data/sample/1.in": "2\n",
    "data/sample/1.ans": "4\n",
    "data/more/1.in": "617\n",
    "data/more/1.ans": "1234\n",
    "data/more/1.desc": "Quokka",
}


def write(files):
    lay_out(Path("course"), files)


def packed():
    return sorted(path.relative_to("pack").as_posix() for path in Path("pack").rglob("*") if path.is_file())


@pytest.fixture
def build(causeline):
    return lambda *options: causeline("course", "build", "course", "--out", "pack", "--yes", *options)


@pytest.fixture
def report(causeline):
    def run(work, *options, course="course"):
        lay_out(Path("class"), work)
        usual = ("--out", "out", "--jobs", "1", "--trial-seconds", "0", "--run-unconfined", "--run", "safe")
        code, out = causeline("report", "class", "--course", course, *usual, *options)
        assert code == 0 and "not given" not in out, out
        with Path("out/report.csv").open(encoding="utf-8-sig", newline="") as file:
            return {f"{row['student']}/{row['file']}": row for row in csv.DictReader(file)}

    return run


def page():
    return Path("out/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("files", "passes", "pack"),
    [
        (BESIDE, "both tests", "double.py double_test.py"),
        (WITH_HIDDEN, "all 3 tests", "tests/__init__.py tests/test_double.py"),
        (
            WITH_FIXTURES,
            "both tests",
            "conftest.py tests/cases.py tests/rows/a.txt tests/rows/b.txt tests/test_double.py",
        ),
        (
            IN_SRC,
            "its test",
            "kit/__init__.py kit/loading.py src/__init__.py test/__init__.py test/test_double.py",
        ),
        (PAIRS, "both tests", "data/sample/1.ans data/sample/1.in"),
    ],
    ids=["beside", "hidden", "fixtures", "src", "pairs"],
)
def test_from_a_layout_to_a_students_pass(causeline, build, files, passes, pack):
    write(files)
    [assignment] = load_course(Path("course/causeline.toml")).assignments

    code, out = causeline("course", "check", "course", "--strict")
    assert code == 0 and f"passes {passes}." in out, out
    code, out = build()
    assert code == 0 and packed() == ["causeline.toml", *pack.split()], out
    shutil.copy(Path("course", assignment.reference), Path("pack", assignment.files[0]))
    code, out = causeline("check", Path("pack", assignment.files[0]))
    assert code == 0 and "tests for Double" in out.replace("test for", "tests for"), out


def test_a_file_and_a_folder_in_one_assignment(causeline, build, report):
    mine = RIGHT + "if __name__ == '__main__':\n    print(double(int(input())))\n"
    text = course('file = "test_double.py"', 'folder = "data/sample"')
    write(PAIRS | {"causeline.toml": text, "test_double.py": UNITTEST, "solutions/mine.py": mine})

    assert "passes all 3 tests" in causeline("course", "check", "course")[1]
    assert build()[0] == 0
    assert report({"ann/double.py": mine}, course="pack")["ann/double.py"]["result"] == "Passes the tests"


def test_check_tells_how_the_starter_does_and_names_what_the_reference_fails(causeline):
    write(BESIDE | {".meta/example.py": WRONG})

    code, out = causeline("course", "check", "course")

    assert code == 1 and "1 of 2 tests passed. Failed: Double.test_three." in out
    assert "The starter double.py passes 0 of 2 tests." in out


@pytest.mark.parametrize(
    ("changes", "code", "words"),
    [
        ({"tests/test_double.py": "import double\n"}, 2, "Not run: test_double.py."),
        ({"tests/marking.py": "LARGE = 1\n"}, 1, "Failed: test_quokka."),
        ({"causeline.toml": course('file = "tests/none.py"')}, 2, "on line 8, `file` of test 1"),
        (
            {"causeline.toml": course('file = "tests/test_double.py"', files='"double*.py"')},
            0,
            "has a wildcard",
        ),
        (
            {
                "tests/test_double.py": "def test_a():\n    pass\n",
                "tests/test_more.py": "def test_b():\n    pass\n",
            },
            0,
            "An empty program passes",
        ),
        ({"tests/test_more.py": HIDDEN.replace('"large.txt"', '("large" + ".txt")')}, 1, "under `data`"),
        ({"causeline.toml": course(*(f'name = "x"\ncode = "{n}"' for n in "12"))}, 0, "same name as test 1"),
    ],
)
def test_check_finds_slips(causeline, changes, code, words):
    write(WITH_HIDDEN | changes)

    result, out = causeline("course", "check", "course")

    assert result == code and words in out, out


def test_a_solution_of_several_modules_is_tested_whole_and_never_handed_out(causeline, build):
    tests = UNITTEST.replace("import unittest", "import unittest, tools")
    mine = {"solutions/mine.py": "from tools import double\n", "solutions/tools.py": RIGHT, "tools.py": WRONG}
    text = course('file = "test_double.py"', files='"double.py", "tools.py"')
    write({"causeline.toml": text, "test_double.py": tests, **mine})

    assert causeline("course", "check", "course", "--strict")[0] == 0
    assert build()[0] == 0 and packed() == ["causeline.toml", "test_double.py"]


@pytest.mark.parametrize("files", [WITH_HIDDEN, PAIRS], ids=["file", "folder"])
@pytest.mark.parametrize("route", ["include", "data", "named"])
def test_no_route_leads_a_hidden_test_into_the_pack(build, files, route):
    name = "tests/test_more.py" if files is WITH_HIDDEN else "data/more/1.ans"
    top = {"include": "", "data": 'data = ["**"]', "named": f'data = ["{name}", "."]'}[route]
    text = files["causeline.toml"].replace("version = 1\n", "version = 1\n" + top.replace('"."', '"*"'))
    copies = {"copy.txt": files[name], f"{name}.bak": "Quokka, as it was"}
    write(files | copies | {"causeline.toml": text, "notes.txt": "Week 6"})

    code, out = build(*(("--include", "**") if route == "include" else ()))

    assert code == 0 and f"Left out {name}: it is a hidden test." in out and "Left out 1 hidden test f" in out
    everything = " ".join(Path("pack", each).read_text(encoding="utf-8") for each in packed()).lower()
    assert "notes.txt" in packed()
    assert [word for word in ("quokka", "617", "1234", "more") if word in everything] == []


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"from tests.test_more import *\n{UNITTEST}", "test_more.py for 'Double', but it is a hidden test"),
        (f"from solutions import mine\n{UNITTEST}", "mine.py for 'Double', but it is a reference"),
        (
            UNITTEST.replace("    def test_three", "    @visibility('hidden')\n    def test_three"),
            "line 8 of",
        ),
    ],
)
def test_a_visible_file_that_would_give_something_away_stops_the_build(build, text, words):
    write(WITH_HIDDEN | {"tests/test_double.py": text})

    code, out = build()

    assert code == 2 and words in out and not Path("pack").exists()


def test_a_starter_that_passes_a_test_file_stops_the_build(build):
    write(BESIDE | {"double.py": "def double(n):\n    return n + n\n"})

    code, out = build()

    assert code == 2 and "passes every test" in out


def generated(own=1):
    return load_course(Path("pack/causeline.toml")).assignments[0].tests[own:]


def test_pairs_are_examples_for_more_tests(build):
    write(PAIRS | {"causeline.toml": PAIRS["causeline.toml"] + "[assignment.generate]\ntests = 2"})

    assert build()[0] == 0
    assert [int(test.stdout) - 2 * int(test.stdin) for test in generated()] == [0, 0]
    assert not any(test.name or test.folder for test in generated())


@pytest.mark.parametrize(
    "own", [[], ['call = "double(3)"\nreturns = "6"', 'call = "double(None)"\nraises = "TypeError"']]
)
def test_generated_calls_import_the_program(build, own):
    keys = 'reference = "solutions/mine.py"\nimport = true\ngenerate.tests = 2'
    main = "if __name__ == '__main__':\n    print(double(int(input())))\n"
    write({"causeline.toml": course(*own, keys=keys), "solutions/mine.py": RIGHT + main})

    assert build()[0] == 0
    assert [(test.imported, test.call[:7], test.stdin) for test in generated(len(own))] == [
        (True, "double(", "")
    ] * 2
    assert Path("pack/causeline.toml").read_text().count("import") == 1


@pytest.mark.parametrize("stdin", ["", "5"])
def test_generated_tests_keep_or_vary_the_arguments(build, stdin):
    test = f'arguments = ["--times", "3"]\nstdin = "{stdin}"\nstdout = "15"'
    mine = (
        "import sys\nassert sys.argv[1] == '--times'\nprint(int(sys.argv[2]) * int(sys.stdin.read() or 5))\n"
    )
    text = course(test, keys='reference = "solutions/mine.py"\ngenerate.tests = 2')
    write({"causeline.toml": text, "solutions/mine.py": mine})

    code, out = build()

    assert code == 0 and "args:    --times" in out
    assert [int(each.arguments[1]) * int(each.stdin or 5) - int(each.stdout) for each in generated()] == [
        0,
        0,
    ]
    assert all((each.arguments[1] == "3") == bool(stdin) for each in generated())


def test_a_report_uses_the_courses_tests_whatever_was_handed_in(report):
    write(WITH_HIDDEN)
    skipping = "def pytest_collection_modifyitems(items):\n    del items[:]\n"
    easy = {f"tests/{name}": "def test_a():\n    pass\n" for name in ("test_double.py", "test_more.py")}
    own = {"double.py": WRONG, "conftest.py": skipping, "tests/marking.py": "LARGE = 0", **easy}
    work = {"ann/hw/Double (1).py": RIGHT, "cy/double.py": "def double(:", "di/double.py": "twice = 2"}

    rows = report(work | {f"bo/{name}": text for name, text in own.items()} | {"ed/test_double.py": UNITTEST})

    assert {
        key: (row["tests_passed"], row["tests_total"]) for key, row in rows.items() if key[:2] != "ed"
    } == {
        "ann/hw/Double (1).py": ("3", "3"),
        "bo/double.py": ("1", "3"),
        "cy/double.py": ("0", "3"),
        "di/double.py": ("0", "3"),
    }
    assert rows["bo/double.py"]["failed_tests"] == "Double.test_three | test_quokka"
    assert "Files that pass each test" in page() and "<bdi>test_quokka</bdi>" in page()


@pytest.mark.parametrize("name", ["double.py", "hw/double.py", "part2/src/double.py", "homework.py"])
def test_a_report_puts_a_program_where_the_tests_look(report, name):
    write(IN_SRC)
    right = IN_SRC["solutions/mine.py"]

    rows = report({f"ann/{name}": right, f"bo/{name}": right.replace("*", "+")}, "--assignment", "Double")

    assert [row["tests_passed"] for row in rows.values()] == ["1", "0"]
    assert "Twice 3 is 6." in rows[f"bo/{name}"]["message"]
    assert rows[f"bo/{name}"]["cause_inside"] == ""


def test_a_notebook_is_checked_without_the_test_files(causeline, report):
    write(BESIDE)
    notebook = '{"cells": [{"cell_type": "code", "source": "print(1)"}]}'

    row = report({"ann/hw.ipynb": notebook, "bo/a.txt": ""}, "--assignment", "Double")["ann/hw.ipynb"]
    assert (row["label"], row["tests_total"]) == ("NoError", "") and "can't import a notebook" in row[
        "remarks"
    ]

    write({"causeline.toml": course('file = "double_test.py"', files='"double.ipynb"')})
    assert "can only import a .py file" in causeline("course", "check", "course")[1]


def test_a_report_from_the_pack_has_no_hidden_test(build, report):
    write(
        WITH_FIXTURES | {name: text for name, text in WITH_HIDDEN.items() if name != "tests/test_double.py"}
    )
    assert build()[0] == 0

    rows = report({"ann/double.py": RIGHT, "bo/double.py": WRONG}, course="pack")

    assert [row["failed_tests"] for row in rows.values()] == ["", "test_row[1]"]


def test_a_report_names_pairs_and_keeps_their_answers_from_programs(report):
    write(PAIRS)
    peeking = "import glob\nprint(int(input()) ** 2 + len(glob.glob('**/*.ans', recursive=True)))"

    rows = report({"ann/double.py": PAIRS["solutions/mine.py"], "bo/double.py": peeking})

    assert [row["failed_tests"] for row in rows.values()] == ["", "data/more/1.in"]


@pytest.mark.parametrize("hides", [False, True])
def test_a_cause_in_another_of_the_students_modules(report, hides):
    write(BESIDE)
    helper = "# by Quokka\ndef times(a, b):\n    return a * c\n"
    main = "from zelda_tools import times\n\ndef double(n):\n    return times(n, 2)\n"
    work = {"Zelda Lin/double.py": main, "Zelda Lin/zelda_tools.py": helper, "Bo Wu/double.py": RIGHT}

    rows = report(work, *["--hide-names"] * hides)

    [row] = (row for row in rows.values() if row["tests_passed"] == "0")
    name = "[name]_tools.py" if hides else "zelda_tools.py"
    assert (row["cause_line"], row["cause_inside"]) == ("4", f"{name}:3")
    assert f"<bdi>{name}</bdi></div>" in page() and "return a * c</code><b>cause" in page()
    told = (page() + str(rows)).lower()
    assert ("zelda" in told, "quokka" in told) == (not hides, not hides)


def test_a_students_own_tests_are_not_counted_as_the_courses(report):
    write({"causeline.toml": course(files='"other.py"', keys="")})

    rows = report({"ann/double.py": RIGHT, "ann/test_double.py": UNITTEST, "bo/a.py": ""})

    assert (rows["ann/double.py"]["result"], rows["ann/double.py"]["tests_total"]) == ("No error found", "")
