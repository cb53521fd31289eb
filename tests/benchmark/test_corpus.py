import pytest

from bench.datasets.corpus import read_corpus
from bench.records import DataError
from causeline import Label

PROBLEM = {"id": "p", "source": "course", "tests": [{"stdin": "", "stdout": "1\n"}]}
SUBMISSION = {"id": "s", "problem": "p", "source": "course", "code": "# \u2028\nx", "label": "NameError"}


def test_pairs_each_submission_with_its_problem(tmp_path, write_jsonl):
    write_jsonl(tmp_path / "problems.jsonl", {**PROBLEM, "id": "other"}, PROBLEM)
    write_jsonl(tmp_path / "submissions.jsonl", {**SUBMISSION, "cause_lines": [2]})
    [(submission, problem)] = read_corpus(tmp_path)
    assert (submission.code, submission.label, submission.cause_lines) == (
        "# \u2028\nx",
        Label.NAME_ERROR,
        (2,),
    )
    assert (problem.id, problem.tests) == ("p", PROBLEM["tests"])


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({}, "id 's' is already on line 1"),
        ({"id": "t", "label": "Oops"}, "label: Input should be 'NoError'"),
        ({"id": "t", "code": None}, "code: Input should be a valid string"),
        ({"id": "t", "problem": "q"}, "problem 'q' is not in problems.jsonl"),
    ],
)
def test_a_bad_record_names_its_file_and_line(tmp_path, write_jsonl, change, complaint):
    write_jsonl(tmp_path / "problems.jsonl", PROBLEM)
    write_jsonl(tmp_path / "submissions.jsonl", SUBMISSION, {**SUBMISSION, **change})
    with pytest.raises(DataError, match=f"submissions.jsonl, line 2: {complaint}"):
        read_corpus(tmp_path)


def test_a_missing_or_broken_file_is_named(tmp_path):
    with pytest.raises(DataError, match=r"Can't read .*problems\.jsonl"):
        read_corpus(tmp_path)
    (tmp_path / "problems.jsonl").write_text('\r\n{"id": "p", "sou')
    with pytest.raises(DataError, match=r"problems\.jsonl, line 2: Invalid JSON"):
        read_corpus(tmp_path)
