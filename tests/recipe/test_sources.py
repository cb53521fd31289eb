import json

import pytest

from bench.records import DataError
from causeline import Label
from models.recipe.sources import read_submissions


def _corpus(folder, *sources):
    problems = [{"id": name, "source": name, "tests": []} for name in sources]
    rows = [{"id": n, "problem": n, "source": n, "code": "pass", "label": "NoError"} for n in sources]
    (folder / "problems.jsonl").write_text("\n".join(map(json.dumps, problems)))
    (folder / "submissions.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return folder


@pytest.mark.parametrize("source", ["dublin", "ITAP"])
def test_an_unlicensed_source_is_refused_unless_excluded(tmp_path, source):
    folder = _corpus(tmp_path, "mine", source)
    with pytest.raises(DataError, match=f"{source.lower()}, which may never be trained on"):
        read_submissions(folder)
    assert [submission.source for submission, _ in read_submissions(folder, [source])] == ["mine"]


def test_a_misspelt_exclusion_is_not_ignored(tmp_path):
    with pytest.raises(DataError, match=r"no source called 'mien'.*It has: mine"):
        read_submissions(_corpus(tmp_path, "mine"), ["mien"])


def test_pymeta_rows_keep_their_labels_and_questions(tmp_path):
    (tmp_path / "train.csv").write_text(
        "questionId,studentAnswer,all_errortype2\n7,pass,No error\n7,1/0,ZeroDivisionError\n8,x,NameError\n"
    )
    assert [(problem.id, problem.tests, each.label) for each, problem in read_submissions(tmp_path)] == [
        ("pymeta/7", [], Label.NO_ERROR),
        ("pymeta/7", [], Label.OTHER_ERROR),
        ("pymeta/8", [], Label.NAME_ERROR),
    ]
