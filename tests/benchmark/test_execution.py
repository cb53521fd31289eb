"""The rows with execution."""

import pytest
from PIL import Image

import causeline
from bench.scoring import model_report
from causeline import Diagnosis, Label
from causeline.stages.model.classifier import Classifier

STAGES = "syntax,rules,run"
PROBLEM = {
    "id": "p",
    "source": "s",
    "prelude": "FACTOR = 2",
    "tests": [{"call": "double(3)", "returns": "6"}],
}
PROGRAMS = {
    "NoError": "def double(n):\n    return n * FACTOR\n",
    "LogicError": "def double(n):\n    return n + FACTOR\n",
    "KeyError": "import json\nprint(json.loads('{}')['key'])\n",
}


@pytest.fixture
def corpus(tmp_path, write_jsonl):
    folder = tmp_path / "data/students"
    write_jsonl(folder / "test/problems.jsonl", PROBLEM)
    write_jsonl(
        folder / "test/submissions.jsonl",
        *(
            {"id": label, "problem": "p", "source": "s", "code": code, "label": label}
            for label, code in PROGRAMS.items()
        ),
    )
    return folder


@pytest.mark.parametrize(
    ("options", "name", "labels"),
    [
        (["--run", "never"], "syntax+rules.run-never.no-tests", ["NoError", "NoError", "NoError"]),
        ([], "syntax+rules+run.run-safe.no-tests", ["NoError", "NoError", "KeyError"]),
        (["--tests", "--jobs", 2], "syntax+rules+run.run-safe.with-tests", list(PROGRAMS)),
    ],
)
def test_the_level_and_the_tests_are_used_and_named(bench, corpus, options, name, labels):
    run = bench("students", corpus, *options, stages=STAGES, pictures=True)
    result = run.files[f"students-test.{name}"]
    level, has_tests = "never" if "never" in options else "safe", "--tests" in options

    assert (run.status, result["failures"]) == (0, [])
    assert [program["predicted"] for program in result["programs"]] == labels
    description = result["description"]
    assert (description["run"], description["tests_given"]) == (level, has_tests)
    assert description["code_was_run"] is (level == "safe")
    with Image.open(run.folder / f"students-test.{name}.png") as picture:
        for shown in (run.out, picture.info["Description"]):
            assert f"Level: {level}. Tests: {'given' if has_tests else 'not given'}." in shown


def test_all_has_a_row_without_and_with_execution_and_one_with_any_tests(
    bench, corpus, write_jsonl, monkeypatch
):
    asked = []

    def diagnose(document, settings):
        if document.text == PROGRAMS["NoError"]:
            asked.append((settings.run, settings.assignment.prelude, len(settings.assignment.tests)))
        return Diagnosis(label=Label.NO_ERROR, findings=(), stages=tuple(settings.stages))

    monkeypatch.setattr(causeline, "diagnose", diagnose)
    write_jsonl(
        corpus.parent / "pymeta-sample/test.jsonl", {"id": "a", "code": "", "label": "NoCrash", "weight": 1}
    )
    run = bench("all", "--data", corpus.parent, "--run", "always", stages=STAGES)

    assert asked == [("never", "FACTOR = 2", 0), ("always", "FACTOR = 2", 0), ("always", "FACTOR = 2", 1)]
    assert sorted(name.partition(".")[0] for name in run.files) == [
        *["bundled-suite"] * 3,
        *["pymeta-sample-test"] * 2,
        *["students-test"] * 3,
    ]


def test_an_unusable_test_names_its_problem(bench, corpus, write_jsonl):
    write_jsonl(corpus / "test/problems.jsonl", PROBLEM | {"tests": [{"call": "f(", "returns": "1"}]})
    run = bench("students", corpus, "--tests", stages=STAGES)

    assert run.status == 2
    assert "id 'p': tests.0.call" in run.err


def test_a_bad_python_is_explained(bench):
    run = bench("suite", "--python", "./gone")
    assert (run.status, run.files) == (2, {})
    assert "Can't use --python" in run.err


def test_the_ablation_has_each_stage_removed_and_alone(bench, corpus):
    run = bench("students", corpus, "--ablation", stages=STAGES)
    last_labels = {
        name.split(".")[1]: result["programs"][-1]["predicted"] for name, result in run.files.items()
    }

    assert last_labels == {
        **dict.fromkeys(("syntax+rules+run", "rules+run", "syntax+run", "run"), "KeyError"),
        **dict.fromkeys(("syntax+rules", "syntax", "rules"), "NoError"),
    }
    assert all(words in run.out for words in ("Ablation:", "without run", "run alone"))


def test_the_models_own_report(bench, corpus):
    run = bench("model", corpus, stages="syntax,rules,model", pictures=True)
    figures = run.files["model-test.run-never"]

    assert (run.status, figures["programs"], figures["own findings"]) == (0, 3, 0)
    assert 0 <= figures["calibration error"] <= 100
    assert (run.folder / "model-test.run-never.png").exists()


def test_the_models_time_includes_the_encoder(bench, corpus, monkeypatch):
    windows, read = [], Classifier._run
    monkeypatch.setattr(Classifier, "_run", lambda *given: windows.append(given) or read(*given))
    monkeypatch.setattr(model_report, "perf_counter", lambda: len(windows))

    figures = bench("model", corpus, stages=f"{STAGES},model", pictures=True).files["model-test.run-never"]

    assert figures["median ms"] == 1000


def test_fallbacks_are_counted_apart_for_crashes_and_syntax_errors(bench, tmp_path, write_jsonl):
    programs = [
        ("import textwrap\ntextwrap.fill('a', 0)", "ValueError"),
        ("import textwrap\ntextwrap.fill('a', -1 + 1)", "ValueError"),
        ("import math\nmath.sqrt(-1)", "ValueError"),
        ("print(1 / 0)", "OtherError"),
        ("if True\n    pass", "SyntaxError"),
        ("print(1)", "NoCrash"),
    ]
    rows = ({"id": n, "code": code, "label": label, "weight": 1} for n, (code, label) in enumerate(programs))
    write_jsonl(tmp_path / "sample/test.jsonl", *rows)
    [result] = bench("pymeta-sample", tmp_path / "sample", stages=f"{STAGES},cause").files.values()

    assert result["tables"]["fallbacks"] == {
        "crashes": {"findings": 4, "fallbacks": 2, "share": 50},
        "syntax errors": {"findings": 1, "fallbacks": 0, "share": 0},
    }
    assert result["tables"]["messages behind the fallbacks"] == {
        "crash: ValueError: invalid width … (must be > …)": {"findings": 2}
    }
