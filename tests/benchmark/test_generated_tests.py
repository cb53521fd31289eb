"""Generated tests in the benchmark, on made-up problems."""

import pytest

from bench.datasets.references import samples
from causeline import Document, Settings
from causeline.pipeline import session_for

LARGER = "a, b = map(int, input().split())\r\nif a > b:\r\n    print(a)\r\nelse:\r\n    print(b)\r\n"
RIGHT = "print(max(map(int, input().split())))"
ALWAYS_LAST = "print(input().split()[1])"


@pytest.mark.parametrize("command", ["generated", "all"])
def test_the_corpus_is_scored_beside_the_first_test_alone(bench, tmp_path, write_jsonl, monkeypatch, command):
    monkeypatch.setattr("bench.cli._score", lambda *arguments: [])  # Other tests cover the other tables.
    tests = [{"stdin": "3 8\n", "stdout": "8"}, {"stdin": "this one is never shown\n", "stdout": ""}]
    write_jsonl(
        tmp_path / "students/dev/problems.jsonl",
        {"id": "larger", "source": "made", "tests": tests, "reference": LARGER},
        {"id": "bare", "source": "made", "tests": tests},
    )
    programs = [(LARGER, "NoError"), (RIGHT, "NoError"), (ALWAYS_LAST, "LogicError"), ("(", "SyntaxError")]
    write_jsonl(
        tmp_path / "students/dev/submissions.jsonl",
        *(
            {"id": f"{problem}{n}", "problem": problem, "source": "made", "code": code, "label": label}
            for problem in ("larger", "bare")
            for n, (code, label) in enumerate(programs)
        ),
    )
    where = ["--data", tmp_path] if command == "all" else [tmp_path / "students"]
    run = bench(command, *where, "--split", "dev", stages="syntax,run")
    assert run.status == 0
    figures = run.files["generated-dev"]["figures"]
    assert figures["stdin: all"] == figures["stdin: made"]
    wanted = {
        "problems": 1,
        "wrong": 2,
        "exposed, first": 50,
        "exposed, all": 100,
        "correct": 1,
        "failed, all": 0,
    }
    assert wanted.items() <= figures["stdin: all"].items()
    assert "100.0" in run.out


@pytest.fixture
def corpus(tmp_path, write_jsonl):
    # Only the second test would fail a program that is right for numbers.
    tests = [{"stdin": "3 8\n", "stdout": "8"}, {"stdin": "this one is never shown\n", "stdout": ""}]
    twice = {"tests": [{"call": "twice(2)", "returns": "4"}], "prelude": "TWO = 2\n"}
    problems = {
        "larger": {"tests": tests, "reference": LARGER},
        "bare": {"tests": tests},
        "untested": {"tests": [], "reference": LARGER},
        "broken": {"tests": tests, "reference": "(", "prelude": "TWO = 2\n"},
        "twice": {**twice, "reference": "def twice(n):\n    return TWO * n\n"},
    }
    programs = {
        "itself": ("larger", LARGER, "NoError"),
        "right": ("larger", RIGHT, "NoError"),
        "wrong": ("larger", ALWAYS_LAST, "LogicError"),
        "bare": ("bare", "print(0)", "LogicError"),
        "untested": ("untested", "print(0)", "LogicError"),
        "broken": ("broken", "print(TWO)", "LogicError"),
        "sum": ("twice", "def twice(n):\n    return n + n + TWO - 2\n", "NoError"),
        "square": ("twice", "def twice(n):\n    return n**TWO\n", "LogicError"),
    }
    write_jsonl(
        tmp_path / "students/test/problems.jsonl",
        *({"id": name, "source": "made", **fields} for name, fields in problems.items()),
    )
    write_jsonl(
        tmp_path / "students/test/submissions.jsonl",
        *(
            {"id": name, "problem": problem, "source": "made", "code": code, "label": label}
            for name, (problem, code, label) in programs.items()
        ),
    )
    return tmp_path / "students"


@pytest.mark.parametrize("options", [[], ["--jobs", 2], ["--ablation"]])
def test_students_are_scored_from_the_reference_and_the_first_test(bench, corpus, options):
    run = bench("students", corpus, "--from-reference", *options, stages="syntax,run")
    result = run.files["students-test-from-reference.syntax+run.run-safe.with-tests"]
    assert run.status == 0
    assert {program["id"]: program["predicted"] for program in result["programs"]} == {
        **dict.fromkeys(["right", "sum", "bare", "untested", "broken"], "NoError"),
        **dict.fromkeys(["wrong", "square"], "LogicError"),
    }
    assert result["headline"]["accuracy"] == pytest.approx(400 / 7)
    assert "Programs left out for being the reference itself: 1." in run.out
    assert "4 of 7 programs got tests" in run.out


def test_a_sample_of_the_students_is_named_as_one(bench, corpus):
    run = bench("students", corpus, "--limit", 3)
    assert len(run.results["students-test-3"]["programs"]) == 3
    assert "a random sample" in run.out


def test_the_headlines_last_column_is_not_cut_off(bench, corpus):
    headline = bench("students", corpus).out.partition("Macro F1 is over")[0]
    assert {"cause", "line", "right"} <= set(headline.split())


def test_pymeta_gets_a_row_with_tests_from_the_question_and_the_reference(bench, official_csv, tmp_path):
    rows = [(RIGHT, "No error"), (ALWAYS_LAST, "LogicError"), ("print(max(input(), input()))", "EOFError")]
    question = "<p>输出较大的数。</p><p>输入样例：</p><pre>3 8</pre><p>输出样例：</p><pre>8</pre>"
    (tmp_path / "dev.csv").write_bytes(official_csv(rows, question=question, exceptedAnswer=LARGER))
    run = bench("pymeta", "--folder", tmp_path, "--split", "dev", stages="syntax,run")
    accuracy = {
        each["description"]["tests_given"]: each["headline"]["accuracy"] for each in run.files.values()
    }
    assert accuracy == {False: pytest.approx(100 / 3), True: 100}
    assert "3 of 3 programs got tests" in run.out


@pytest.mark.parametrize(
    ("question", "inputs"),
    [
        (
            "输入：两个整数\n输出：较大的\n【样例输入】\n3 8\n【样例输出】\n8\n输入：9 1\n输出：9",
            ["3 8\n", "9 1\n"],
        ),
        ("Sample Input 1\r\n4&nbsp;2\r\nSample Output 1\r\n4\r\n", ["4 2\n"]),
        ("Input: 4 2\nOutput: 2", []),
    ],
)
def test_a_questions_sample_counts_if_the_reference_agrees_with_it(question, inputs):
    assert [test.stdin for test in samples(question, session_for(Document(LARGER), Settings()))] == inputs
