"""`python -m bench dsdbench`, on scripts of our own in DSDBench's schema."""

import json
from dataclasses import replace
from importlib.metadata import version

import pytest

import causeline
from bench.benchmark import Bug, Case, Prediction, Report
from bench.datasets.dsdbench.files import MULTI_NAME, QUESTIONS_NAME, SINGLE_NAME, read_folder
from bench.datasets.dsdbench.scoring import score_multi, score_single
from bench.datasets.dsdbench.text import exception_in, without_comments
from causeline import Diagnosis, Label

TABLE = b"name,age\nAda,3\nBo,5\n"
LOAD = 'pets = pd.read_csv("my pets.csv", usecols=["name"])'
MEAN, DROP = 'print(pets["age"].mean())', 'pets.drop("name")'
SCRIPT = f"import pandas as pd\n{LOAD}  # the bug is here\n{MEAN}\n"
OUTPUT = 'Traceback (most recent call last):\n  File "a.py", line 3, in main\n    print(1)\nKeyError: {}\n'
VERSION = {
    "modified_code": SCRIPT,
    "execution_output": OUTPUT.format("'age'"),
    "cause_error_line": f"{LOAD}  # the bug is here",
    "effect_error_line": MEAN,
}
SINGLE = {"id": 1, "question": "How old are the pets? Plot it.", "error_versions": [VERSION]}
MULTI = {
    "id": 2,
    "question": "Something else.",
    "modified_code": SCRIPT + DROP,
    "error_count": 2,
    "execution_outputs": [OUTPUT.format("\"['name'] not found in axis\""), OUTPUT.format("'age'")],
    "cause_error_lines": [DROP, LOAD],
    "effect_error_lines": [DROP, MEAN],
}
QUESTION = {"id": 7, "question": "How old are the pets?", "file_name": "my pets.csv"}
STAGES = "syntax,rules,run,cause"


@pytest.fixture
def require(tmp_path, monkeypatch):
    def write(text):
        (tmp_path / "requirements.txt").write_text(text)
        monkeypatch.setattr("bench.datasets.dsdbench.libraries._REQUIREMENTS", tmp_path / "requirements.txt")

    write(f"pandas=={version('pandas')}")
    return write


@pytest.fixture
def folder(tmp_path, write_jsonl):
    folder, table = tmp_path / "data/dsdbench", {"file_name": "my pets.csv"}
    versions = {"error_versions": [VERSION | {"origin": "injected"}]}
    write_jsonl(folder / "dev" / SINGLE_NAME, SINGLE | table | versions)
    write_jsonl(folder / "dev" / MULTI_NAME, MULTI | table)
    (folder / "da-dev-tables").mkdir()
    (folder / "da-dev-tables/my pets.csv").write_bytes(TABLE)
    (folder / "da-dev-tables/other.csv").write_bytes(TABLE)
    return folder


def test_a_folder_is_scored_without_and_with_execution_beside_a_traceback(bench, folder, require):
    run = bench("dsdbench", "--folder", folder, "--split", "dev", stages=STAGES)

    assert run.status == 0
    unrun = run.files["dsdbench-dev-single.syntax+rules.run-never.no-tests"]
    single, multi = (
        run.files[f"dsdbench-dev-{kind}.syntax+rules+run+cause.run-always.no-tests"]
        for kind in ("single", "multi")
    )
    default = run.files["dsdbench-dev-single.syntax+rules+run+cause.run-safe.no-tests"]
    assert unrun["headline"]["message"] == default["headline"]["message"] == 0
    assert set(single["headline"].values()) == set(multi["headline"].values()) == {100}
    plain = single["baselines"]["Plain traceback"]
    assert (plain["cause"], plain["multi-hop cause"], plain["effect"], plain["message"]) == (0, 0, 100, 100)
    assert "Plain traceback" in run.out
    assert "this file has 1." in run.out


def test_the_official_files_are_downloaded_once_and_a_script_sees_only_its_table(bench, hub, monkeypatch):
    annotations, data = "/dsdbench/workspace/benchmark_evaluation", "/dsdbench/InfiAgent_data"
    hub.files[f"{annotations}/{SINGLE_NAME}"] = json.dumps(SINGLE).encode()
    hub.files[f"{annotations}/{MULTI_NAME}"] = json.dumps(MULTI).encode()
    hub.files[f"{data}/{QUESTIONS_NAME}"] = json.dumps(QUESTION).encode()
    hub.files[f"{data}/da-dev-tables/my%20pets.csv"] = TABLE
    seen = []

    def diagnose(document, settings):
        beside = {path.name: path.read_bytes() for path in document.path.parent.iterdir()}
        seen.append((document.text, sorted(beside), beside["my pets.csv"]))
        return Diagnosis(label=Label.NO_ERROR, findings=(), stages=tuple(settings.stages))

    monkeypatch.setattr(causeline, "diagnose", diagnose)
    first, second = bench("dsdbench"), bench("dsdbench")

    assert first.status == second.status == 0
    assert sorted(hub.requests) == sorted(hub.files)
    assert seen[0] == (f"import pandas as pd\n{LOAD}\n{MEAN}\n", ["my pets.csv", "script.py"], TABLE)
    assert "adjusted cause" not in second.results["dsdbench-single"]["headline"]


@pytest.fixture
def clone(tmp_path, write_jsonl):
    root = tmp_path / "clone"
    plots = [
        {"id": number, "error_versions": [VERSION | {"modified_code": "open('data.csv')"}]}
        for number in (76, 77, 5)
    ]
    write_jsonl(root / "workspace/benchmark_evaluation" / SINGLE_NAME, SINGLE, *plots)
    write_jsonl(root / "workspace/benchmark_evaluation" / MULTI_NAME, MULTI)
    return root


@pytest.mark.parametrize("inside", ["", "workspace/benchmark_evaluation"])
def test_a_clone_of_the_repository_supplies_its_tables(clone, write_jsonl, inside):
    write_jsonl(clone / "InfiAgent_data" / QUESTIONS_NAME, QUESTION)
    pets = clone / "InfiAgent_data/da-dev-tables/my pets.csv"
    plotted = [clone / f"MatPlotAgent_data/data/{number}/data.csv" for number in (76, 77)]
    for path in (pets, *plotted):
        path.parent.mkdir(parents=True)
        path.write_bytes(TABLE)
    files = read_folder(clone / inside, "test")

    assert [[*case.files.values()] for case in files.single] == [[pets], plotted[:1], plotted[1:], []]
    assert (files.split, files.multi[0].files) == (None, {"my pets.csv": pets})


def test_it_says_so_when_no_table_is_found(bench, clone):
    out = bench("dsdbench", "--folder", clone).out

    assert "No table was found for any script" in out
    assert "Scripts with a table beside them: 0 of 4." in out
    assert "adjusted" not in out


def test_all_includes_it_or_says_why_not(bench, folder):
    assert "Not scored: DSDBench" in bench().out
    assert "dsdbench-dev-multi" in bench("--data", folder.parent, "--split", "dev").results


def test_a_failed_download_names_the_way_out(bench):
    run = bench("dsdbench")
    assert run.status == 2
    assert "404" in run.err
    assert "--folder DIR" in run.err


def test_missing_libraries_stop_it_and_other_versions_are_a_caveat(bench, folder, require):
    require("pandas==0.1")
    run = bench("dsdbench", "--folder", folder, "--split", "dev", stages=STAGES)
    assert f"pandas {version('pandas')}, not 0.1" in run.out

    require("no-such-library==1")
    run = bench("dsdbench", "--folder", folder, "--split", "dev", stages=STAGES)
    assert run.status == 2
    assert "lacks: no-such-library" in run.err
    assert "pip install -r bench/datasets/dsdbench/requirements.txt" in run.err


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"file_name": "../dev/x.csv"}, "line 1: file_name"),
        ({"file_name": "absent.csv"}, "absent.csv, which is not there"),
        ({"cause_error_lines": []}, "one cause line"),
    ],
)
def test_an_unusable_row_is_explained(bench, folder, write_jsonl, change, complaint):
    write_jsonl(folder / "dev" / MULTI_NAME, MULTI | change)
    run = bench("dsdbench", "--folder", folder, "--split", "dev")
    assert run.status == 2
    assert complaint in run.err


def test_comments_go_and_strings_stay():
    assert without_comments('# a\r\nx = "#1"  # b\r\nf(x,  # c') == '\nx = "#1"\nf(x,'


@pytest.mark.parametrize(
    ("ending", "exception"),
    [
        ("a.b.OddError: two  words\nHint: more", ("OddError", "two words")),
        ("NameError: name 'x' is not defined. Did you mean: 'y'?", ("NameError", "name 'x' is not defined")),
        ("AssertionError", ("AssertionError", "")),
    ],
)
def test_the_exception_follows_the_last_frame(ending, exception):
    assert exception_in(OUTPUT.format("1") + f'  File "b.py", line 1\n    f()\n{ending}') == exception


CODE = "made()\ncrash()\nouter()\nmain()"


def outcome(bugs, *reports, origin="injected"):
    case = Case(id="a", code=CODE, gold="KeyError", bugs=tuple(bugs), source=origin)
    return case, Prediction(label=Label.KEY_ERROR, reports=reports)


def test_single_bug_measures():
    found = Report(Label.KEY_ERROR, cause=1, effect=2, calls=(4, 3), exception="KeyError: 1")
    at_crash, earlier = Bug("crash()", "outer()", "KeyError", "1"), Bug("MADE() ", "outer()", "KeyError", "2")
    scores = score_single(
        [
            outcome([earlier], found),
            outcome([at_crash], found),
            outcome([at_crash], found, origin="natural"),
            outcome([Bug("crash()", "crash()", "KeyError", "1")]),
        ]
    )

    assert scores.headline == {"cause": 25, "adjusted cause": 50, "effect": 75, "type": 75, "message": 50}
    assert scores.tables["dimension"]["cause"] == pytest.approx(
        {"precision": 100 / 3, "recall": 25, "F1": 200 / 7, "accuracy": 25}
    )
    assert [row["bugs"] for row in scores.tables["hops"].values()] == [1, 3]


def test_recall_and_f1_count_a_wrong_answer_as_the_authors_do():
    bug = Bug("made()", "crash()", "KeyError", "1")
    right, wrong = (Report(Label.KEY_ERROR, cause, 2) for cause in (1, 2))
    scores = score_single([outcome([bug], right)] * 80 + [outcome([bug], wrong)] * 15 + [outcome([bug])] * 5)
    measures = {name: round(figure, 1) for name, figure in scores.tables["dimension"]["cause"].items()}

    assert measures == {"precision": 84.2, "recall": 80.0, "F1": 82.1, "accuracy": 80.0}


def test_rows_without_an_origin_get_no_figure_that_needs_one():
    case, prediction = outcome([Bug("made()", "crash()", "KeyError", "1")], origin=None)
    scores = score_single([(case, replace(prediction, traceback=(Report(Label.KEY_ERROR, 2, 2),)))])

    assert (
        [*scores.headline] == [*scores.baselines["Plain traceback"]] == ["cause", "effect", "type", "message"]
    )
    assert [*scores.tables["hops"]] == ["single-hop", "multi-hop"]


def test_a_spare_finding_costs_the_whole_script_but_no_cause():
    bugs = [Bug("made()", "made()", "KeyError", "1"), Bug("crash()", "crash()", "KeyError", "1")]
    made, crash, spare = (Report(Label.KEY_ERROR, line, line, exception="KeyError: 1") for line in (1, 2, 3))
    answers = [(crash, made), (spare, made, crash), (spare, spare, made, crash), ()]
    headline = score_multi([outcome(bugs, *each) for each in answers]).headline

    assert (headline["causes named"], headline["all four"]) == (100 * 5 / 8, 25)


def test_a_foreseen_exception_is_scored_by_its_own_name():
    bug = Bug("made()", "made()", "FileNotFoundError", "")
    found = Report(Label.OTHER_ERROR, 1, 1, error_name="FileNotFoundError")

    assert score_single([outcome([bug], found)]).headline["type"] == 100
