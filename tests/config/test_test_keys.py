"""A test's `name`, `arguments`, `raises`, `import`, `file` and `folder`: read, written and run."""

import tomllib

import pytest

from causeline import Document, Settings, diagnose
from causeline.config.course import Course, CourseError, find_assignment, load_course
from causeline.config.course.checking import check_text
from causeline.config.course.writing import course_text
from downloads import lay_out
from lsp.editor import open_file, session, trusted, until

HEAD = 'version = 1\n[[assignment]]\nname = "A"\nfiles = ["a.py"]\n'
TEST = "[[assignment.test]]\n"
UNITTEST = """import unittest
from a import double

class Double(unittest.TestCase):
    def test_two(self):
        self.assertEqual(double(2), 4)

    def test_three(self):
        self.assertEqual(double(3), 6)

if __name__ == "__main__":
    unittest.main()
"""
SQUARES = "def double(n):\n    return n * n\n"
GUARDED = "def double(n):\n    return n * 2\n\nif __name__ == '__main__':\n    print(double(int(input())))\n"


@pytest.fixture
def tried(tmp_path):
    def run(program, *tests, keys="", files=()):
        text = HEAD + keys + "\n" + "".join(f"{TEST}{test}\n" for test in tests)
        lay_out(tmp_path, {"causeline.toml": text, "a.py": program, **dict(files)})
        settings = Settings(course_file="nearest", run="safe", trial_seconds=0, stages={"syntax", "run"})
        return diagnose(Document(program, tmp_path / "a.py"), settings)

    return run


def verdicts(diagnosis):
    return {test.name: test.verdict for test in diagnosis.run.tests}


@pytest.mark.parametrize(
    ("test", "line", "words"),
    [
        (
            'name = "x"',
            5,
            "expects nothing; add `stdout`, `raises`, `code`, a `call` that `returns`, or name",
        ),
        ('call = "f()"', 5, "add `returns`, `raises` or `stdout`"),
        ('stdout = ""\nname = 1', 7, "`name` of test 1 of assignment 1 must be text"),
        ('stdout = ""\narguments = "-v 3"', 7, 'write it as arguments = ["--count", "3"]'),
        ('stdout = ""\narguments = [3]', 7, "item 1 of `arguments` of test 1 of assignment 1 must be text"),
        ("raises = 'ValueError(\"x\")'", 6, "bare name of an exception"),
        ('raises = "None"', 6, "bare name of an exception"),
        ('call = "f()"\nreturns = "1"\nraises = "KeyError"', 5, "has both `returns` and `raises`"),
        ('code = "f()"\nimport = "yes"', 7, "`import` of test 1 of assignment 1 must be true or false"),
        ('stdout = ""\nimport = true', 7, "only applies to a test with a `call` or `code`"),
        ('file = "t.py"\nfolder = "pairs"', 5, "has both `file` and `folder`"),
        ('file = "t.py"\nstdout = "1"', 5, "has both `file` and `stdout`"),
        ('file = "t.py"\narguments = ["1"]', 5, "has both `file` and `arguments`"),
        ('file = "t.py"\ntolerance = 0.1', 7, "doesn't apply to a `file`"),
        ('folder = "pairs"\nstdin = "1"', 5, "has both `folder` and `stdin`"),
        ('file = ""', 6, "must be a path"),
        ('file = "tests\\test_a.py"', 6, "with / between its folders"),
        ('file = "/srv/t.py"', 6, "is a full path"),
        ("folder = 'C:\\tests'", 6, "is a full path"),
        ('folder = "data/../../pairs"', 6, "leads out of the course file's folder"),
        ('file = "test_*.py"', 6, "without wildcards"),
        ('file = "1.in"', 6, "use `folder`"),
        ('file = ".meta/t.py"', 6, "has the hidden name .meta"),
        ('file = "tset_a.py"', 6, "names tset_a.py, which is missing; the nearest name is test_a.py"),
        ('file = "broken.py"', 6, "doesn't compile; Python says of its line 2"),
        ('folder = "nowhere"', 6, "names nowhere, which is missing"),
        ('folder = "test_a.py"', 6, "is a file"),
        (
            'folder = "data"',
            6,
            "holds no tests; give each of its folders a test of its own, such as data/sample",
        ),
        ('folder = "notes"', 6, "holds no tests; add pairs"),
        ('folder = "unanswered"', 6, "has 2.in but no answer to it; add 2.ans or 2.out"),
        ('folder = "unasked"', 6, "has 1.ans but no input for it"),
        (f'file = "test_a.py"\n{TEST}file = "./test_a.py"\nhidden = true', 8, "another test hands out"),
    ],
)
def test_a_mistake_is_named_at_its_line(tmp_path, test, line, words):
    names = "data/sample/1.in data/sample/1.ans notes/a.txt unanswered/1.in unanswered/1.out unanswered/2.in"
    files = dict.fromkeys((*names.split(), "unasked/1.ans"), "")
    lay_out(tmp_path, {**files, "test_a.py": UNITTEST, "broken.py": "\ndef f(:\n"})

    [mistake] = check_text(HEAD + TEST + test, tmp_path)

    assert words in mistake.text and mistake.place.line == line


@pytest.mark.parametrize("link", ["pairs", "pairs/1.ans"])
def test_a_link_out_of_the_course_is_not_read(tmp_path, link):
    lay_out(tmp_path, {"away/pairs/1.in": "", "away/pairs/1.ans": "Quokka"})
    top = lay_out(tmp_path / "course", {"causeline.toml": f'{HEAD}{TEST}folder = "pairs"'})
    lay_out(top, {"pairs/1.in": ""} if "/" in link else {})
    try:
        (top / link).symlink_to(tmp_path / "away" / link)
    except OSError:
        pytest.skip("This user may not make links.")

    diagnosis = diagnose(Document("print(1)", top / "a.py"), Settings(course_file="nearest", run="safe"))

    assert diagnosis.run.status == "unavailable" and "out of the course's folder" in diagnosis.notices[0]
    assert "Quokka" not in repr(diagnosis)


async def test_the_editor_underlines_a_missing_file(course):
    file = course()
    async with session(**trusted(file.parent)) as client:
        uri = open_file(client, f'{HEAD}{TEST}file = "test_a.py"', file.as_uri())
        await until(lambda: client.diagnostics.get(uri))
        [mark] = client.diagnostics[uri]

    assert mark.range.start.line == 5 and "is missing" in mark.message


def test_a_lost_file_costs_a_student_only_that_assignment(tmp_path, tried):
    other = '[[assignment]]\nname = "B"\nfiles = ["b.py"]\n' + TEST + 'file = "test_b.py"'

    assert verdicts(tried("print(1)", f'stdout = "1"\n{other}')) == {"1": "passed"}
    with pytest.raises(CourseError, match="on line 12, `file` of test 1 of assignment 2 names test_b"):
        load_course(tmp_path / "causeline.toml", with_files=True)
    assert "The course's test file test_a.py is missing" in tried("", 'file = "test_a.py"').notices[0]


def test_what_is_inherited_is_written_once():
    tests = ['code = "f()"', 'code = "f()"\nimport = false', 'stdout = "1"', 'file = "t.py"', 'folder = "p"']
    text = HEAD + "import = true\ntolerance = 0.5\n" + "".join(f"{TEST}{test}\n" for test in tests)
    course = check_text(text)

    assert [(each.imported, each.tolerance) for each in course.assignments[0].tests] == [
        *((True, 0.5), (False, 0.5), (None, 0.5), (None, None), (None, 0.5))
    ]
    assert tomllib.loads(course_text(course)) == tomllib.loads(text)
    assert Course.model_validate(course.model_dump()) == course


def test_a_wildcard_does_not_take_the_test_file(tmp_path):
    text = HEAD.replace("a.py", "*.py") + TEST + 'file = "a_test.py"'
    course_file = lay_out(tmp_path, {"causeline.toml": text}) / "causeline.toml"

    found = [find_assignment(tmp_path / name, course_file) for name in ("a.py", "a_test.py", "conftest.py")]

    assert list(map(bool, found)) == [True, False, False]


def test_import_skips_the_main_part_only_for_calls_and_code(tried):
    call = 'call = "double(2)"\nreturns = "4"'
    tests = (call, 'code = "print(double(4))"\nstdout = "8"', 'stdin = "5"\nstdout = "10"')

    diagnosis = tried(GUARDED, *tests, f"{call}\nimport = false", keys="import = true")

    assert list(verdicts(diagnosis).values()) == ["passed", "passed", "passed", "failed"]


def test_arguments_and_a_name(tried):
    tests = (f'name = "{name}"\narguments = ["a b", "{name}"]\nstdout = "a b|x"' for name in "xy")

    diagnosis = tried("import sys\nprint('|'.join(sys.argv[1:]))", *tests)

    assert verdicts(diagnosis) == {"x": "passed", "y": "failed"}
    assert "“y”" in diagnosis.findings[0].message and "'a b' y" in diagnosis.findings[0].message


@pytest.mark.parametrize(
    ("test", "label"),
    [
        ("call = 'read(\"x\")'\nraises = 'ValueError'", "NoError"),
        ("call = 'read(\"x\")'\nraises = 'Exception'", "NoError"),
        ("call = 'read(\"1\")'\nraises = 'ValueError'", "LogicError"),
        ("call = 'read(None)'\nraises = 'ValueError'", "TypeError"),
        ("code = 'print(1); read(\"x\")'\nraises = 'ValueError'\nstdout = '2'", "LogicError"),
        ("raises = 'SystemExit'", "LogicError"),
    ],
)
def test_an_expected_exception(tried, test, label):
    assert tried("def read(text):\n    return int(text)\n", test).label == label


@pytest.mark.parametrize(
    ("code", "verdict"),
    [
        ("import unittest; unittest.main('test_a')", "failed"),
        ("import unittest; unittest.main('test_a', argv=['', 'Double.test_two'])", "passed"),
        ("import sys; sys.exit(double(3) != 6)", "failed"),
        ("import sys; sys.exit(double(2) != 4)", "passed"),
    ],
)
def test_a_test_that_exits_with_a_failure_has_failed(tried, code, verdict):
    assert verdicts(tried(SQUARES, f'code = "{code}"', files={"test_a.py": UNITTEST})) == {"1": verdict}


def test_a_file_gives_a_result_for_each_of_its_tests(tried):
    test = "file = 'tests\\test_a.py'\nhint = 'Twice.'"

    diagnosis = tried(SQUARES, test, keys="tolerance = 0.1", files={"tests/test_a.py": UNITTEST})

    assert verdicts(diagnosis) == {"Double.test_two": "passed", "Double.test_three": "failed"}
    [finding] = diagnosis.findings
    assert (finding.cause.line, finding.cause.inside, finding.explanation.hint) == (2, None, ("Twice.",))


def test_a_file_without_tests_passes_nothing(tried):
    diagnosis = tried(SQUARES, 'file = "test_a.py"', 'code = "1"', files={"test_a.py": "import a\n"})

    assert verdicts(diagnosis) == {"test_a.py": "not-run", "2": "passed"}
    assert not diagnosis.run.is_complete


@pytest.mark.parametrize(("program", "verdict"), [(GUARDED, "passed"), (SQUARES, "failed")])
def test_a_file_of_bare_asserts_is_one_test(tried, program, verdict):
    files = {"checks.py": "from a import double\nassert double(3) == 6\n"}

    assert verdicts(tried(program, 'file = "checks.py"\nname = "Checks"', files=files)) == {"Checks": verdict}


def test_a_folder_gives_a_result_for_each_pair_however_it_was_saved(tried):
    files = {
        "p/10.in": "1\r\n",
        "p/10.ans": "2\r\n".encode("utf-16"),
        "p/2.in": "2".encode("utf-8-sig"),
        "p/2.out": "4.001\n",
        "p/3.in": "3",
        "p/3.ans": "7",
    }

    diagnosis = tried(GUARDED, 'folder = "p/"', keys="tolerance = 0.01", files=files)

    assert [*verdicts(diagnosis).items()] == [
        ("p/2.in", "passed"),
        ("p/3.in", "failed"),
        ("p/10.in", "passed"),
    ]


def test_no_pair_of_a_large_folder_is_lost(tried):
    files = {f"p/{number}{suffix}": "1" for number in range(160) for suffix in (".in", ".ans")}

    assert tried("print(input())", 'folder = "p"', files=files).run.tests_passed == 160


@pytest.mark.parametrize(
    ("answer", "keys", "words"),
    [
        ("é".encode("cp1252"), "", "1.ans: This file is not UTF-8"),
        ("(", 'compare = "regex"', "1.ans, that is not a"),
    ],
)
def test_an_unusable_answer_blames_no_student(tried, answer, keys, words):
    diagnosis = tried("print(1)", 'folder = "p"', keys=keys, files={"p/1.in": "", "p/1.ans": answer})

    assert diagnosis.label == "NoError" and words in diagnosis.notices[0]
