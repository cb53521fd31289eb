"""The sweep and the soak: Causeline passes short ones, and each notices what it looks for."""

from dataclasses import replace

import pytest

from bench.cli import main
from bench.reliability.faults import internal_errors
from bench.reliability.footprint import Footprint, growth
from bench.reliability.soak import soak
from causeline import Document, Settings, Span, diagnose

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
    assert "5 × The r" in (shown := capsys.readouterr().out) and "failed: ZeroDivisionError in" in shown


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
    soaked = soak(edits=160, files=10)

    assert soaked.problems == []
    assert (soaked.edits, soaked.verdicts) == (160, 80)
    assert soaked.kills


def test_steady_growth_is_noticed():
    footprints = [Footprint(200 + turn, 4 + turn % 2, 15, 10, 8) for turn in range(20)]

    assert list(growth(footprints)) == ["The server grew from 204 to 219 megabytes."]
