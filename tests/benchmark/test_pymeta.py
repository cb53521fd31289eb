"""The real loader, against a loopback server and folders that hold small files in the official schema."""

import threading

import pytest

import causeline
from bench.datasets import pymeta
from bench.datasets.pymeta_files import Annotation, Answer, Split, download_split, get_annotations, read_split
from bench.records import DataError
from causeline import Diagnosis, Label, Stage

V1_TEST = "/datasets/CircleCat/pymeta/resolve/v1.0/test.csv"
ROWS = [
    ('a = input()\r\nprint("a, b", a)\r\n', "No error"),
    ("if True\r\n    print(1)", "SyntaxError"),
    ("print(2 + 2 * 2)", "LogicError"),
    ("print(1 / 0)", "ZeroDivisionError"),
]
MULTI = b'Sample_Index,True Label\n1,SyntaxError (#2)\n3,"LogicError (#1), ZeroDivisionError (#13)"\n'


def test_downloads_scores_and_then_uses_the_cache(bench, hub, official_csv):
    hub.files.update({V1_TEST: official_csv(ROWS), "/multi.csv": MULTI})
    run = bench("pymeta")
    assert run.status == 0
    single, multi = run.results["pymeta-v1.0-test"], run.results["pymeta-multi-error"]
    assert [(program["gold"], program["predicted"]) for program in single["programs"]] == [
        ("NoError", "NoError"),
        ("SyntaxError", "SyntaxError"),
        ("LogicError", "NoError"),
        ("OtherError", "NoError"),
    ]
    assert single["headline"]["accuracy"] == multi["headline"]["exact set"] == 50
    assert [program["gold_set"] for program in multi["programs"]] == [
        ["SyntaxError"],
        ["LogicError", "OtherError"],
    ]
    assert "CodeBERT, finetuned" in run.out
    assert "This file has 4 rows, and the official one 4,865" in run.out
    assert "sees only the student's code" in run.out
    assert "…" not in run.out

    assert bench("pymeta").results == run.results
    assert hub.requests == [V1_TEST, "/multi.csv"]


def test_only_the_students_code_reaches_the_pipeline(bench, hub, official_csv, monkeypatch):
    seen = []

    def diagnose(document, settings):
        seen.append(document)
        return Diagnosis(label=Label.NO_ERROR, findings=(), stages=(Stage.SYNTAX,))

    monkeypatch.setattr(causeline, "diagnose", diagnose)
    hub.files[V1_TEST] = official_csv(ROWS)
    bench("pymeta")
    assert seen == [causeline.Document(code) for code, _ in ROWS]


def test_v2_comes_from_the_main_branch_and_is_not_comparable(bench, hub, official_csv):
    hub.files[V1_TEST.replace("v1.0", "main")] = official_csv(ROWS, v2=True)
    run = bench("pymeta", "--revision", "v2.0")
    assert list(run.results) == ["pymeta-v2.0-test"]
    assert "Not comparable with the published figures. They are for the test split of v1.0." in run.out
    assert "Not scored: PyMETA's multi-error subset" in run.out


def test_a_folder_downloads_nothing(bench, hub, official_csv, tmp_path):
    (tmp_path / "test.csv").write_bytes(official_csv(ROWS))
    assert "There is no multi_error_subset_97.csv" in bench("pymeta", "--folder", tmp_path).out
    (tmp_path / "multi_error_subset_97.csv").write_bytes(MULTI)
    assert "pymeta-multi-error" in bench("pymeta", "--folder", tmp_path).results
    assert hub.requests == []


def test_a_folder_of_the_other_revision_is_refused(bench, official_csv, tmp_path):
    (tmp_path / "test.csv").write_bytes(official_csv(ROWS, v2=True))
    run = bench("pymeta", "--folder", tmp_path, "--revision", "v1.0")
    assert run.status == 2
    assert "has the columns of v2.0, not of v1.0" in run.err


def test_awkward_fields_arrive_intact(hub, official_csv, tmp_path):
    rows = [("", "LogicError"), ("NA", "NameError"), ("x = '你好\u2028\x0c'\ry = \"\"\r\n", "SyntaxWarning")]
    hub.files[V1_TEST] = b"\xef\xbb\xbf" + official_csv(rows, testOutcome="1\r\n" * 100_000)
    answers = download_split(hub.url + "/", "v1.0", "test", tmp_path).answers
    assert [answer.code for answer in answers] == [code for code, _ in rows]
    assert [answer.label for answer in answers] == [Label.LOGIC_ERROR, Label.NAME_ERROR, Label.OTHER_ERROR]


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_a_file_saved_again_by_a_spreadsheet(tmp_path, delimiter):
    text = '\ufeffStudentAnswer| all_errortype2\r\n"a, b = 1, 2; c\n"|no error \r\n|\r\n\r\n'
    (tmp_path / "dev.csv").write_bytes(text.replace("|", delimiter).encode())
    assert read_split(tmp_path, "dev").answers == (Answer("a, b = 1, 2; c\n", Label.NO_ERROR, "no error"),)


def hang_up_early(handler):
    handler.send_response(200)
    handler.send_header("Content-Length", "1000")
    handler.end_headers()
    handler.wfile.write(b"studentAnswer,all_errortype2\npass,No error\n")


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        (None, "the server answered 404"),
        (hang_up_early, "the download was cut off"),
        (lambda handler: None, "closed connection"),
        (b"\n<!DOCTYPE html><title>Sign in</title>", "is a web page"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (b"", "is empty"),
        (b"studentAnswer,all_errortype2\n", "no rows"),
        (b"studentAnswer,error_category\npass,0\n", "no column all_errortype2"),
        (b'studentAnswer,all_errortype2\n"a\nb",No error\n"print(', "line 4: unexpected end of data"),
        (b"studentAnswer,all_errortype2,state\npass,No err", "line 2: the row has 2 fields and the header 3"),
        (b"studentAnswer,all_errortype2\npass,\n", "line 2: the label in column all_errortype2 is empty"),
        ("studentAnswer,all_errortype2\n# 你好,No error\n".encode("gbk"), "line 2: the text is not UTF-8"),
    ],
)
def test_a_bad_download_is_explained_and_not_kept(bench, hub, tmp_path, body, complaint):
    hub.files[V1_TEST] = body
    run = bench("pymeta")
    assert run.status == 2
    assert complaint in run.err
    assert "--folder DIR" in run.err
    assert not (tmp_path / "cache").exists()


def test_a_silent_server_is_given_up(hub, tmp_path, monkeypatch):
    monkeypatch.setattr("bench.datasets.download.SILENCE_LIMIT_SECONDS", 0.05)
    given_up = threading.Event()
    hub.files[V1_TEST] = lambda handler: given_up.wait(30)
    with pytest.raises(DataError, match="timed out"):
        download_split(hub.url, "v1.0", "test", tmp_path)
    given_up.set()


def test_an_address_without_a_scheme_is_explained(tmp_path):
    with pytest.raises(DataError, match="must start with http"):
        download_split("127.0.0.1", "v1.0", "test", tmp_path)


def test_a_damaged_cache_is_replaced(hub, official_csv, tmp_path):
    hub.files[V1_TEST] = official_csv(ROWS)
    download_split(hub.url, "v1.0", "test", tmp_path)
    [cached] = tmp_path.glob("*/*")
    cached.write_bytes(b"\0\0\0")
    assert len(download_split(hub.url, "v1.0", "test", tmp_path).answers) == len(ROWS)
    assert cached.read_bytes() == official_csv(ROWS)


def full_split(revision="v1.0", rows=4865):
    return Split("test.csv", revision, (Answer("pass", Label.LOGIC_ERROR, "LogicError"),) * rows)


def test_only_the_whole_v1_test_split_is_comparable():
    assert not pymeta.single_error(full_split(), "test").not_comparable
    assert not pymeta.single_error(full_split(), "test", limit=9999).not_comparable
    assert pymeta.single_error(full_split("v2.0"), "test").not_comparable
    assert pymeta.single_error(full_split(rows=4379), "dev").not_comparable
    assert pymeta.single_error(full_split(rows=4864), "test").not_comparable


def test_a_limit_takes_the_same_random_sample_each_time():
    first, second = (pymeta.single_error(full_split(), "test", limit=10) for _ in range(2))
    assert first.cases == second.cases
    assert [case.id for case in first.cases] != [str(row) for row in range(10)]
    assert first.not_comparable == ["This is a sample of 10 of the file's 4,865 rows."]


def test_annotations_that_fit_other_rows_are_noticed():
    def unconfirmed_crashes(label):
        return pymeta.multi_error(
            full_split(), [Annotation("", row, (label,)) for row in range(97)]
        ).not_comparable

    assert not unconfirmed_crashes(Label.LOGIC_ERROR)
    assert "another order" in unconfirmed_crashes(Label.KEY_ERROR)[0]


@pytest.mark.parametrize(
    ("rows", "complaint"),
    [
        ("-1,KeyError (#7)", "line 2: Sample_Index must be a row number"),
        ("1,", "line 2: expected errors like"),
        ("1,KeyError (#7); NameError (#3)", "line 2: expected errors like"),
        ("1,KeyError (#7)\n1,NameError (#3)", "line 3: row 1 is listed twice"),
        ("4865,KeyError (#7)", "line 2: there is no row 4865"),
    ],
)
def test_bad_annotations_name_their_line(tmp_path, rows, complaint):
    path = tmp_path / "multi.csv"
    path.write_text(f"Sample_Index,True Label\n{rows}\n")
    with pytest.raises(DataError, match=complaint):
        pymeta.multi_error(full_split(), get_annotations(str(path), tmp_path))
