"""The sweep and the soak: Causeline passes short ones, and each notices what it looks for."""

import re
from dataclasses import replace
from random import Random

import pytest

from bench.cli import main
from bench.reliability import load
from bench.reliability.exercises import kinds
from bench.reliability.faults import internal_errors
from bench.reliability.footprint import Footprint, growth
from bench.reliability.soak import soak
from bench.reliability.sweep import Sample, try_a_way
from bench.reliability.ways import WAYS
from causeline import Assignment, CourseTest, Document, Settings, Span, Stage, diagnose
from causeline.stages.run.classics.bank import by_name
from causeline.stages.run.classics.naming import keys_of

RULES = Settings(stages={"syntax", "rules"})


def fail(*_, **__):
    raise ZeroDivisionError


@pytest.fixture
def data(tmp_path, write_jsonl):
    problem = {"id": "p", "source": "own", "tests": [{"stdin": "2\n", "stdout": "4\n"}]}
    program = {"id": "s", "problem": "p", "source": "own", "label": "NoError"}
    write_jsonl(tmp_path / "students/dev/problems.jsonl", problem)
    write_jsonl(tmp_path / "students/dev/submissions.jsonl", program | {"code": "if 1:\n\n  print(4)\n"})
    write_jsonl(
        tmp_path / "pymeta-sample/test.jsonl", {"id": "m", "code": "x", "label": "NameError", "weight": 1}
    )
    return tmp_path


def test_a_sweep_counts_programs_and_prefixes(data, capsys):
    assert main(["sweep", str(data)]) == 0
    assert "prefixes 3 0 pymeta-sample-test 1 0 students-dev 1 0" in " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize(
    "part", ["causeline.stages.rules.checks.undefined_name.check", "causeline.pipeline.analysis.observe"]
)
def test_a_sweep_counts_what_the_pipeline_contains(data, capsys, monkeypatch, part):
    monkeypatch.setattr(part, fail)

    assert main(["sweep", str(data)]) == 1
    assert "7 × The r" in (shown := capsys.readouterr().out) and "failed: ZeroDivisionError in" in shown


@pytest.mark.parametrize("way", sorted(WAYS.keys() - {"classic"}))
def test_each_way_of_running_finds_a_programs_mistake(way):
    """No rule can foresee the crash, so a finding shows that the program ran."""
    code = "import json\ndef cost(name):\n    return json.loads('{}')['tea']\n"
    test = CourseTest(call="cost('tea')", returns="3")
    if way != "doctest":
        code, test = f"{code}print(cost(input()))\n", CourseTest(stdin="tea\n", stdout="3\n")
    sample = Sample("own", "1", code, Assignment(name="Cost", files=("*.py",)), [test])

    tried = try_a_way(sample, Settings(stages=set(Stage) - {Stage.MODEL}), [way], "seed")
    assert (tried.way, tried.errors, tried.was_run, tried.has_findings) == (way, [], True, True)
    assert tried.has_test_results or way not in ("doctest", "unittest", "pytest", "pairs", "example")


def test_a_function_is_named_after_a_classic_exercise_with_as_many_parameters():
    setup = WAYS["classic"]("def f(a, b):\n    return a\nprint(f(1, 2))\n", (), Random(0))

    name = re.fullmatch(r"def (\w+)\(a, b\):\n.*\nprint\(\1\(1, 2\)\)\n", setup.files["program.py"])[1]
    assert 2 in {len(each.parameters) for key in keys_of(name) for each, _ in by_name().get(key, ())}


def test_a_sweep_of_one_way_uses_both_runners(data, capsys, monkeypatch):
    monkeypatch.setattr("bench.reliability.sweep._ONE_PORTABLE_IN", 1)

    assert main(["sweep", str(data), "--way", "example"]) == 0
    assert "example 1 1 1 0 0 portable 1 1 1 0 0" in " ".join(capsys.readouterr().out.split())


def test_a_sweep_without_data_says_what_it_needs(tmp_path, capsys):
    assert main(["sweep", str(tmp_path)]) == 2
    assert "neither students/SPLIT/" in capsys.readouterr().err


def test_a_range_outside_the_file_and_a_crash_are_internal_errors(monkeypatch):
    document = Document("print(x)")
    sound = diagnose(document, RULES)
    outside = replace(sound, findings=(replace(sound.findings[0], effect=Span(1, 6, 1, 9)),))

    monkeypatch.setattr("causeline.analyse", lambda *_: [outside])
    assert internal_errors(document, RULES) == ["The effect of undefined-name lies outside the file"]
    monkeypatch.setattr("causeline.analyse", fail)
    assert internal_errors(document, RULES) == ["analyse raised ZeroDivisionError"]


def test_a_short_soak():
    soaked = soak(edits=160, files=len(kinds()))

    assert soaked.problems == []
    assert (soaked.edits, soaked.verdicts) == (160, 8 * len(kinds()))
    assert {"stepThrough", "tryInput", "explainRun", "expect", "run"} <= soaked.requests.keys()
    assert soaked.kills


def test_steady_growth_is_noticed():
    footprints = [Footprint(200 + turn, 4 + turn % 2, 15, 10, 8) for turn in range(20)]

    assert list(growth(footprints, 10_000)) == ["The server grew from 204 to 219 megabytes."]
    assert list(growth(footprints, 1000)) == []


@pytest.mark.parametrize("is_steady", [True, False])
def test_diagnoses_under_load_are_compared_with_idle_ones(data, write_jsonl, capsys, monkeypatch, is_steady):
    wrong = {"id": "w", "problem": "p", "source": "own", "label": "LogicError", "cause_lines": [1]}
    write_jsonl(data / "students/dev/submissions.jsonl", wrong | {"code": "print(int(input()) - 2)\n"})
    texts = iter(["a", "b"])
    if not is_steady:
        monkeypatch.setattr(load, "diagnose", lambda *_: diagnose(Document(next(texts)), RULES))

    assert main(["load", str(data / "students"), "--split", "dev", "--busy", "1"]) == (not is_steady)
    assert f"{int(not is_steady)} of 1 diagnoses changed" in capsys.readouterr().out
