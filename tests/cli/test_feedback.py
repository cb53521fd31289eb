"""`causeline check --format github` and `--format gradescope`."""

import json
import re
from urllib.parse import unquote

import pytest

from causeline.cli import main
from downloads import lay_out

AGE = 'age = input("Age: ")\nprint(age + 1)\n'
COURSE = """version = 1
{policy}
[[assignment]]
name = "Sign"
files = ["sign.py"]
reference = "mine/sign.py"
hints.wrong-answer = "See week 2."
test = [
  {{ call = "sign(-4242)", returns = "-1", hidden = true, name = "secretive" }},
  {{ call = "sign(5)", returns = "1" }},
  {{ file = "test_more.py", hidden = true }},
]
"""
FILES = {
    "mine/sign.py": "def sign(n):\n    return (n > 0) - (n < 0)  # 4242\n",
    "test_more.py": "from sign import sign\ndef test_secretive():\n    assert sign(4242) == 1\n",
}


@pytest.fixture
def check(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)

    def run(files, *options):
        lay_out(tmp_path, files)
        code = main(["check", "--no-trials", *options])
        return code, capsys.readouterr().out

    return run


def commands(out):
    """Reads the lines as GitHub's runner does."""
    found = (re.fullmatch(r"::(\w+) (.*?)::(.*)", line) for line in out.split("\n") if line.startswith("::"))
    return [
        {"level": match[1], "message": unquote(match[3])}
        | {key: unquote(value) for key, value in (each.split("=", 1) for each in match[2].split(","))}
        for match in found
    ]


def test_github_marks_the_effect_and_the_cause(check):
    code, out = check({"age.py": AGE}, "--format", "github", ".")

    error, cause = commands(out)
    assert code == 1 and out.endswith("Found 1 error in 1 file.\n")
    assert error.pop("message").startswith("`age` is text, so it can't be used as a number.\nLine 1")
    place = {"file": "age.py", "line": "2", "endLine": "2", "col": "7", "endColumn": "13"}
    assert error == {"level": "error", "title": "TypeError", **place}
    assert (cause["level"], cause["line"]) == ("notice", "1")
    assert cause["title"] == "This line causes the TypeError on line 2 of age.py"


def test_a_students_text_can_not_become_a_workflow_command(check):
    name = "##[error]a,b%0A.py"
    files = {name: "int('%0A::error::x ##[error]y')", "##[error].py": b"\0"}
    code, out = check(files, "--format", "github", ".")

    refusal, error = commands(out)
    assert code == 2 and len(out.splitlines()) == 3 and "#" not in out.splitlines()[-1]
    assert "##[error].py" in refusal["message"]
    assert error["file"] == name and "%0A::error::x" in error["message"]


def test_github_paths_start_at_the_repository_and_a_notebook_gets_no_line(check, tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path.parent))
    notebook = json.dumps(
        {"cells": [{"cell_type": "code", "source": text} for text in ("x = 1", "print(y)")]}
    )
    [error] = commands(check({"a.ipynb": notebook}, "--format", "github", "a.ipynb")[1])

    assert error["file"] == f"{tmp_path.name}/a.ipynb" and "line" not in error
    assert "cell 2" in error["title"]


def in_course(policy="", folder=""):
    return {
        folder + name: text
        for name, text in {"causeline.toml": COURSE.format(policy=policy), **FILES}.items()
    }


@pytest.mark.parametrize(("folder", "options"), [("", []), ("course/", ["--course", "course"])])
def test_github_only_counts_the_hidden_tests_that_fail(check, folder, options):
    files = in_course(folder=folder) | {"sign.py": "def sign(n):\n    return 1\n"}
    code, out = check(files, "--format", "github", *options, ".")

    assert code == 1 and "4242" not in out and "secretive" not in out
    assert [each["message"][:30] for each in commands(out)] == [
        "Passed 1 of 1 test for Sign.",
        "Hidden tests that fail: 1 of 2",
    ]


def test_a_place_in_a_module_has_the_students_own_path(check):
    work = {
        "hw/sign.py": "from tools import one\ndef sign(n):\n    return one(n)\n",
        "hw/tools.py": "def one(n):\n    return n[0]\n",
    }
    out = check(in_course(folder="course/") | work, "--format", "github", "--course", "course", "hw")[1]

    assert ("hw/tools.py", "2") in [
        (each["file"], each.get("line")) for each in commands(out) if each["level"] == "error"
    ]


@pytest.fixture
def results(check):
    def run(source, policy="", name="sign.py", *options):
        files = in_course(policy, "source/") | {f"submission/{name}": source}
        made = json.loads(
            check(files, "--format", "gradescope", "--course", "source", "submission", *options)[1]
        )
        shown = [made["output"], *(each for each in made["tests"] if each["visibility"] == "visible")]
        assert not re.search("4242|secretive", str(shown))
        assert "score" not in str(made) and made["output_format"] == made["test_output_format"] == "text"
        return made

    return run


def test_gradescope_gets_each_tests_status_and_an_explanation(results):
    made = results("def sign(n):\n    return -1\n")

    assert [(each["name"], each["status"], each["visibility"]) for each in made["tests"]] == [
        ("Sign: test 1", "failed", "visible"),
        ("Sign: secretive", "passed", "hidden"),
        ("Sign: test_secretive", "failed", "hidden"),
    ]
    assert "It expects `1`, but gets `-1`." in made["tests"][0]["output"]
    assert "sign.py:2  return -1" in made["output"] and "See week 2." in made["output"]


def test_a_hidden_test_has_its_number_in_the_course_file(check):
    tests = '{ call = "f(1)", returns = "1" }, { call = "f(2)", returns = "4", hidden = true }'
    course = f'version = 1\n[[assignment]]\nname = "F"\nfiles = ["f.py"]\ntest = [{tests}]\n'
    _, out = check(
        {"causeline.toml": course, "f.py": "def f(n):\n    return n\n"}, "--format", "gradescope", "f.py"
    )

    assert [each["name"] for each in json.loads(out)["tests"]] == ["F: test 1", "F: hidden test 2"]


@pytest.mark.parametrize("form", ["github", "gradescope", "text"])
def test_that_a_function_is_not_written_is_said_once(check, form):
    _, out = check(in_course() | {"sign.py": "def sign(n):\n    pass\n"}, "--format", form, "sign.py")

    assert out.count("is not written yet") == 1


def test_a_crash_that_only_a_hidden_test_shows_is_not_explained(results):
    made = results("def sign(n):\n    return 1 if n == 5 else {}[n * 1]\n")

    assert "KeyError" in made["tests"][1]["output"]
    assert "nothing here says how those went" in made["output"]


@pytest.mark.parametrize("name", ["causeline.toml", "test_more.py", "mine/sign.py"])
def test_a_program_finds_none_of_the_courses_secrets_beside_it(results, name):
    assert "FileNotFoundError" in results(f"def sign(n):\n    return open({name!r}).read()\n")["output"]


def test_the_courses_depth_and_language_hold(results):
    source = "def sign(n):\n    text = str(n)\n    return text + 1\n"
    explained, nudged = (
        results(source)["output"],
        results(source, 'depth = "nudge"', "sign.py", "--depth", "fix")["output"],
    )

    assert "`'5'`" in explained and "`'5'`" not in nudged
    assert results(source, 'language = "zh-cn"')["tests"][0]["name"] == "Sign: 测试 1"


def test_a_program_that_does_not_compile_passes_nothing(results):
    assert {each["status"] for each in results("def sign(n)\n    return 1\n")["tests"]} == {"failed"}


def test_a_misnamed_file_is_told_the_right_name(results):
    assert "It looks for: sign.py." in results("x = 1", name="signum.py")["output"]


def test_a_broken_course_file_is_not_quoted_to_students(check):
    files = {"source/causeline.toml": "version = 1\n[[assignment]]\nsecretive = 4242", "submission/a.py": ""}
    code, out = check(files, "--format", "gradescope", "--course", "source", "submission")

    assert code == 2 and "tell your instructor" in json.loads(out)["output"] and "secretive" not in out


def test_course_is_only_for_these_formats(check):
    assert check({"age.py": AGE}, "--course", ".", "age.py") == (2, "")


def test_a_missing_submission_is_not_blamed_on_the_course(check):
    code, out = check(in_course(), "--format", "gradescope", "--course", ".", "gone/sign.py")

    assert code == 2 and "no such file" in json.loads(out)["output"]


def test_work_under_a_wrong_name_doesnt_pass(check):
    files = {f"source/{name}": text for name, text in FILES.items()} | {"work/signum.py": "print(1)"}
    files["source/causeline.toml"] = COURSE.format(policy="")
    code, out = check(files, "--format", "github", "--course", "source", "work")

    assert code == 2 and "It looks for: sign.py." in out
