"""`python -m bench` as a user meets it."""

import runpy
import sys
from dataclasses import replace

import pytest
from PIL import Image

import causeline
from bench.scoring.predict import predict
from causeline import Certainty, Diagnosis, Document, Label, Settings, Stage


@pytest.fixture
def data(tmp_path, write_jsonl):
    folder = tmp_path / "data"
    write_jsonl(
        folder / "pymeta-sample/dev.jsonl", {"id": "a", "code": "pass", "label": "NoCrash", "weight": 6}
    )
    write_jsonl(folder / "students/dev/problems.jsonl", {"id": "p", "source": "course", "tests": []})
    write_jsonl(
        folder / "students/dev/submissions.jsonl",
        {"id": "good", "problem": "p", "source": "[/b]\x1b[2J", "code": "pass", "label": "NoError"},
        {"id": "bad", "problem": "p", "source": "course", "code": "if x\n  pass", "label": "SyntaxError"},
    )
    return folder


def test_without_data_it_says_what_is_missing_and_scores_the_bundled_suite(bench):
    run = bench(pictures=True)
    assert run.status == 0
    for name in ("PyMETA", "The PyMETA sample", "The student corpus"):
        assert f"Not scored: {name}" in run.out
    assert "--folder DIR" in run.out
    assert "--data DIR" in run.out

    description = run.results["bundled-suite"]["description"]
    assert (description["stages"], description["code_was_run"]) == (["syntax"], False)
    with Image.open(run.folder / "bundled-suite.syntax.run-never.no-tests.png") as picture:
        caption = picture.info["Description"]
    for shown in (run.out, caption):
        assert "Causeline's own programs" in shown
        assert "Stages: syntax. No code was run. Level: never. Tests: not given." in shown


def test_a_data_folder_adds_what_it_holds(bench, data, official_csv):
    (data / "pymeta").mkdir()
    (data / "pymeta/dev.csv").write_bytes(official_csv([("pass", "No error")]))
    run = bench("--data", data, "--split", "dev")
    assert run.status == 0
    assert set(run.results) == {"pymeta-v1.0-dev", "pymeta-sample-dev", "students-dev", "bundled-suite"}


def test_each_programs_answer_is_kept_whatever_the_number_of_processes(bench, data):
    alone, shared = (
        bench("students", data / "students", "--split", "dev", "--jobs", jobs) for jobs in (1, 2)
    )
    assert alone.results == shared.results
    good, bad = alone.results["students-dev"]["programs"]
    finding = causeline.diagnose(Document("if x\n  pass"), Settings(stages={Stage.SYNTAX})).findings[0]
    assert (good["id"], good["gold"], good["predicted"], good["rule"]) == ("good", "NoError", "NoError", None)
    assert (bad["id"], bad["predicted"], bad["rule"]) == ("bad", "SyntaxError", finding.rule)


def test_compiling_leaves_out_compile_errors_and_names_stay_text(bench, data):
    run = bench("students", data / "students", "--split", "dev", "--compiling")
    assert [program["id"] for program in run.results["students-dev-compiling"]["programs"]] == ["good"]
    assert r"[/b]\x1b[2J" in run.out


def test_stages_and_model_reach_the_pipeline_and_the_file_name(bench, tmp_path, monkeypatch):
    asked = set()

    def diagnose(document, settings):
        asked.add((settings.stages, settings.model))
        return Diagnosis(label=Label.NO_ERROR, findings=(), stages=(Stage.MODEL,))

    monkeypatch.setattr(causeline, "diagnose", diagnose)
    (tmp_path / "fp32").mkdir()
    run = bench("suite", "--model", tmp_path / "fp32", stages="model")
    assert run.status == 0
    assert asked == {(frozenset({Stage.MODEL}), tmp_path / "fp32")}
    assert (run.folder / "bundled-suite.model.run-never.no-tests.fp32.json").exists()


def with_a_notice(document, settings):
    return Diagnosis(label=Label.NO_ERROR, findings=(), stages=(Stage.SYNTAX,), notices=("It is damaged.",))


def with_no_answer(document, settings):
    return Diagnosis(label=Label.NO_ERROR, findings=())


def with_a_crash(document, settings):
    raise RuntimeError("oops")


@pytest.mark.parametrize(
    ("diagnose", "failure"),
    [
        (with_a_notice, "On 1 of 1 programs: It is damaged."),
        (with_no_answer, "The syntax stage answered on no program."),
        (with_a_crash, "On 1 of 1 programs: diagnose raised RuntimeError: oops"),
    ],
)
def test_a_failed_stage_is_loud(bench, data, monkeypatch, diagnose, failure):
    monkeypatch.setattr(causeline, "diagnose", diagnose)
    run = bench("pymeta-sample", data / "pymeta-sample", "--split", "dev", pictures=True)
    assert run.status == 1
    assert "A STAGE FAILED" in run.out
    assert failure in run.out
    assert failure in run.results["pymeta-sample-dev"]["failures"]
    with Image.open(run.folder / "pymeta-sample-dev.syntax.run-never.no-tests.png") as picture:
        assert "A STAGE FAILED" in picture.info["Description"]


def test_possible_findings_are_not_reported(monkeypatch):
    diagnosis = causeline.diagnose(Document("if x"), Settings(stages={Stage.SYNTAX}))
    proven = diagnosis.findings[0]
    findings = (proven, proven, replace(proven, label=Label.KEY_ERROR, certainty=Certainty.POSSIBLE))
    monkeypatch.setattr(causeline, "diagnose", lambda *arguments: replace(diagnosis, findings=findings))
    assert predict("", Settings()).reported == (Label.SYNTAX_ERROR,)


@pytest.mark.parametrize(
    ("records", "complaint"),
    [
        ([], "has no programs"),
        ([{"id": "a", "code": "", "label": "NoError", "weight": 1}], "'NoError' is not one of NoCrash"),
        ([{"id": "a", "code": "", "label": "NoCrash", "weight": 0}], "line 1: weight"),
    ],
)
def test_a_bad_sample_is_explained(bench, tmp_path, write_jsonl, records, complaint):
    write_jsonl(tmp_path / "test.jsonl", *records)
    run = bench("pymeta-sample", tmp_path)
    assert run.status == 2
    assert complaint in run.err


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["students", "no-such-folder"], "'no-such-folder' is not a folder"),
        (["--jobs", "0"], "at least 1"),
        (["--stages", "syntax,guess"], "is not a list out of syntax,"),
        (["suite", "--tests"], "--tests needs the run stage"),
        (["students", ".", "--from-reference"], "--from-reference needs the run stage"),
        (["students", ".", "--from-reference", "--tests"], "can't be combined with --tests"),
        (["--jobs", "2", "suite"], "Put the command before its options"),
    ],
)
def test_bad_arguments_are_explained(bench, capsys, arguments, complaint):
    with pytest.raises(SystemExit, match="2"):
        bench(*arguments)
    assert complaint in capsys.readouterr().err


def test_an_unusable_output_folder_is_explained(bench, tmp_path):
    (tmp_path / "out").touch()
    run = bench("suite")
    assert run.status == 2
    assert f"Can't use {tmp_path / 'out'}" in run.err


def test_a_missing_extra_says_how_to_install_it(monkeypatch, capsys):
    for name in ("bench.cli", "bench.scoring.picture", "bench.scoring.save"):
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    monkeypatch.delattr("bench.scoring.picture")
    with pytest.raises(SystemExit, match="2"):
        runpy.run_module("bench", run_name="__main__")
    assert 'pip install -e ".[bench]"' in capsys.readouterr().err
