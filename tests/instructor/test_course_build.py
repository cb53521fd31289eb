"""`causeline course build`: approval, and a pack that gives nothing away."""

import io
import json
import py_compile
import shutil
from pathlib import Path

import pytest

from causeline.config.course import load_course
from causeline.instructor.pack.secrecy import Secrets

REFERENCE = """\
age = int(input())
limit = int(open("limit.txt").read())
print("adult" if age >= limit else "child" if age >= 0 else "无效")
"""
COURSE = """\
version = 1
depth = "nudge"

[[assignment]]
name = "年龄"
files = ["age*.py"]
reference = "solutions/age.py"
starter = "starters/begin.py"
{more}
[[assignment.test]]
stdin = "30\\n"
stdout = "adult"
hint = "Mind the limit."
"""


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")


def packed():
    return sorted(path.relative_to("pack").as_posix() for path in Path("pack").rglob("*") if path.is_file())


def packed_tests():
    return load_course(Path("pack/causeline.toml")).assignments[0].tests


@pytest.fixture
def build(causeline):
    write("causeline.toml", COURSE.format(more="[assignment.generate]\nnumbers = [0, 40]\ntests = 3"))
    write("solutions/age.py", REFERENCE)
    write("starters/begin.py", "import tools\nprint('adult?')\n")
    write("tools.py", "UNIT = 1\n")
    write("limit.txt", "18\n")
    return lambda *options: causeline("course", "build", "--out", "pack", *options)


@pytest.fixture
def answer(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    return lambda text: monkeypatch.setattr("sys.stdin", Terminal(text))


def test_the_pack_has_the_policy_tests_starter_and_data_and_works_for_a_student(build, causeline):
    write("notes.txt", "Not asked for.")
    code, said = build("--yes")
    assert code == 0
    assert packed() == ["age.py", "causeline.toml", "limit.txt", "tools.py"]
    assert "1 = a whole number" in said
    assert "with 4 tests (3 generated)" in said
    text = Path("pack/causeline.toml").read_text(encoding="utf-8")
    assert not any(word in text for word in ("solutions", "reference", "generate"))
    assert load_course(Path("pack/causeline.toml")).depth == "nudge"
    assert packed_tests()[0].hint == "Mind the limit."
    write("pack/age.py", "print('adult')\n")
    assert causeline("check", "pack/age.py")[0] == 1
    write("pack/age.py", REFERENCE)
    assert causeline("check", "pack/age.py")[0] == 0


def test_without_a_terminal_the_tests_are_shown_and_nothing_is_written(build, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    code, said = build()
    assert (code, packed()) == (2, [])
    assert "Test 3" in said
    assert "add --yes" in said


def test_single_tests_are_dropped_on_the_terminal_or_by_option(build, answer):
    build("--yes")
    own, _, second, _ = packed_tests()
    shutil.rmtree("pack")
    answer("what\n9\n\n1\ny\n")
    code, said = build("--drop", "3")
    assert (code, packed_tests()) == (0, (own, second))
    assert "There is no test 9 among the 3 generated" in said
    assert "dropped 1, 3" in said


@pytest.mark.parametrize("typed", ["n\n", ""])
def test_declining_writes_nothing(build, answer, typed):
    answer(typed)
    assert build()[0] == 1
    assert not Path("pack").exists()


def test_a_glob_brings_nothing_that_gives_the_solution_away(build, tmp_path_factory):
    write("notes.txt", "Read chapter 2.")
    write("solutions/other.py", "print(1)\n")
    write("age_old.py", "# Old\n" + REFERENCE.replace("\n", "  # why\r\n"))
    write("commented.py", "".join(f"# {line}\n" for line in REFERENCE.splitlines()))
    write("talk.ipynb", json.dumps({"cells": [{"source": REFERENCE.splitlines(keepends=True)}]}))
    write("hidden_tests.txt", "17 child")
    write("exam.toml", COURSE.format(more=""))
    write("export.xml", "<quiz></quiz>")
    write("all.zip", "PK")
    Path("copy.txt").write_bytes(REFERENCE.encode("gbk"))
    write(".git/config", "")
    write("earlier/causeline.toml", "version = 1")
    write("earlier/age.py", "")
    py_compile.compile("solutions/age.py", "__pycache__/age.cpython-311.pyc")
    outside = tmp_path_factory.mktemp("outside") / "marks.txt"
    outside.write_text("marks")
    try:
        Path("link.txt").symlink_to("solutions/age.py")
        Path("away.txt").symlink_to(outside)
    except OSError:
        pytest.skip("Links can't be made here.")
    code, said = build("--yes", "--include", "**/*")
    assert code == 0
    assert packed() == ["age.py", "causeline.toml", "limit.txt", "notes.txt", "starters/begin.py", "tools.py"]
    assert "Left out link.txt: it is a reference." in said


@pytest.mark.parametrize(
    ("name", "text", "why"),
    [
        ("pack/age.py", REFERENCE, "is not an empty folder"),
        ("starters/begin.py", REFERENCE, "holds the text of the reference age.py"),
        ("starters/begin.py", "print('child' if int(input()) < 18 else 'adult')", "seems to hold a solution"),
        ("tools.py", REFERENCE, "holds the text of the reference"),
        (
            "causeline.toml",
            COURSE.format(more=f"statement = '''{REFERENCE}'''"),
            "hold the text of the reference",
        ),
        ("solutions/age.py", "print('child' if input() else 'none')", "the reference solutions/age.py fails"),
        ("solutions/age.py", "print('child'", "the reference solutions/age.py fails"),
        ("solutions/age.py", REFERENCE.replace('"limit.txt"', '"limit" + ".txt"'), "add --include"),
        ("causeline.toml", COURSE.format(more="generate.numbers = [9, 1]"), "write [1, 9]"),
        (
            "causeline.toml",
            COURSE.format(more="generate.values = { age = [1, 9] }"),
            "by the values' positions",
        ),
        ("causeline.toml", COURSE.format(more="generate.values = { 2 = [1, 9] }"), "value 2"),
        ("causeline.toml", COURSE.format(more="generate.lengths = 5"), "such as [1, 8]"),
    ],
)
def test_it_refuses_and_says_why(build, name, text, why):
    write(name, text)
    code, said = build("--yes")
    assert code == 2
    assert why in said
    assert not Path("pack/causeline.toml").exists()


def test_a_module_that_only_the_reference_imports_stays_out(build):
    write("engine.py", REFERENCE)
    write("solutions/age.py", "import engine  # which does all the work\n")
    code, said = build("--yes")
    assert (code, packed()) == (2, [])
    assert "not in the pack" in said


@pytest.mark.parametrize("options", [("--include", "../*"), ("--include", "none*"), ("--drop", "4")])
def test_an_option_that_lists_nothing_is_an_error(build, options):
    assert (build("--yes", *options)[0], packed()) == (2, [])


def test_hidden_tests_and_their_files_stay_out(build):
    hidden = """[[assignment.test]]
stdin = "7193"
code = "open('extra.txt')"
stdout = "adult"
hidden = true
[assignment.generate]
tests = 0"""
    write("causeline.toml", COURSE.format(more="") + hidden)
    write("extra.txt", "")
    code, said = build("--yes")
    assert code == 0 and "Left out 1 hidden test." in said
    assert [test.stdin for test in packed_tests()] == ["30\n"] and "extra.txt" not in packed()


def test_the_pack_keeps_a_limit_that_is_also_the_default_and_has_its_data_and_model(build):
    policy = 'llm = "on-request"\ndata = ["tables"]\nmodel = "mine"\n'
    write("causeline.toml", policy + COURSE.format(more="[assignment.generate]\ntests = 0"))
    write("tables/a[1].csv", "")
    write("mine/model.onnx", "")
    assert build("--yes")[0] == 0
    course = load_course(Path("pack/causeline.toml"))
    assert "llm" in course.model_fields_set
    assert course.data == ("limit.txt", "mine/model.onnx", "tables/a[[]1].csv", "tools.py")


@pytest.mark.parametrize(
    "content",
    [REFERENCE.encode("utf-16"), REFERENCE.encode("utf-16-le"), b"\0\1\0\0" + REFERENCE.encode()],
    ids=["marked", "unmarked", "binary"],
)
def test_a_copy_of_a_reference_is_noticed_however_it_is_stored(tmp_path, content):
    (reference := tmp_path / "a.py").touch()
    (copy := tmp_path / "copy.dat").write_bytes(content)
    secrets = Secrets(tmp_path, {reference: REFERENCE}, frozenset())

    assert secrets.objection(copy, is_named=True) == "holds the text of the reference a.py"


SIGN = """\
def sign(n):
    if n < 0:
        return -1
    if n != n:
        print("never")
        return 0
    return 1
"""
SIGN_COURSE = 'version = 1\n[[assignment]]\nname = "Sign"\nfiles = ["sign.py"]\nreference = "mine/sign.py"\n'


def test_the_lines_that_no_test_reaches_are_listed_also_after_a_drop(causeline):
    write("causeline.toml", SIGN_COURSE + 'generate.tests = 1\ntest = [{call = "sign(4)", returns = "1"}]')
    write("mine/sign.py", SIGN)

    before, _, after = causeline("course", "build", "--out", "pack", "--yes", "--drop", "1")[1].partition(
        "dropped"
    )

    assert 'reaches these lines of mine/sign.py:\n    lines 5-6: print("never")\n\n' in before
    assert "line 3: return -1\n    lines 5-6" in after


@pytest.mark.parametrize(
    "tests", ["import unittest\nclass T(unittest.TestCase):\n  def test(self):", "import pytest\ndef test():"]
)
def test_a_test_file_reaches_lines_too(causeline, tests):
    write("causeline.toml", SIGN_COURSE + 'test = [{file = "test_sign.py"}]')
    write("mine/sign.py", SIGN + "if __name__ == '__main__':\n    print(sign(1))\n")
    write(
        "test_sign.py",
        f"from sign import sign\n{tests}\n    assert sign(-2) == -1\n    assert sign(2) == 1\n",
    )

    said = causeline("course", "build", "--out", "pack", "--yes")[1]

    assert 'mine/sign.py:\n    lines 5-6: print("never")\n\n' in said


def test_no_generated_test_has_a_hidden_tests_input(build):
    build("--yes")
    twin = packed_tests()[-1]
    shutil.rmtree("pack")
    hidden = f"stdin = {json.dumps(twin.stdin)}\nstdout = {json.dumps(twin.stdout, ensure_ascii=False)}"
    with Path("causeline.toml").open("a", encoding="utf-8") as file:
        file.write(f"[[assignment.test]]\nhidden = true\n{hidden}\n")

    build("--yes")
    assert len(packed_tests()) > 1 and twin.stdin not in [test.stdin for test in packed_tests()]
