import json
from collections import Counter

import pytest

from bench.records import DataError
from causeline import Label
from models.recipe.samples import Sample, build_samples, read_samples, write_samples

RIGHT = "n = int(input())\r\nprint(twice(n) + 1)"
WRONG = "n = input()\nprint(twice(n) + 1)\n"
PRELUDE = "def twice(x): return 2 * x"


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    problem = {"id": "odd", "source": "mine", "prelude": PRELUDE, "tests": [{"stdin": "2", "stdout": "5"}]}
    submissions = [
        {"id": "a", "code": RIGHT, "label": "NoError"},
        {"id": "b", "code": WRONG, "label": "TypeError", "cause_lines": [1], "effect_line": 2},
        {"id": "c", "code": RIGHT + "\n", "label": "NoError"},
    ]
    (folder / "problems.jsonl").write_text(json.dumps(problem))
    rows = [json.dumps({"problem": "odd", "source": "mine", **each}) for each in submissions]
    (folder / "submissions.jsonl").write_text("\n".join(rows))
    return folder


@pytest.fixture(scope="module")
def samples(corpus):
    return build_samples(corpus, mutants=100, seed=0, jobs=1)


def test_real_submissions_are_kept_once_with_their_labels(samples):
    assert [sample for sample in samples if sample.origin == "mine"] == [
        Sample("odd", "mine", RIGHT.replace("\r", "") + "\n", PRELUDE, Label.NO_ERROR, None, None),
        Sample("odd", "mine", WRONG, PRELUDE, Label.TYPE_ERROR, 1, 2),
    ]


def test_mutants_are_distinct_and_cover_every_label(samples):
    mutants = [sample for sample in samples if sample.origin.startswith("mutation:")]
    labels = Counter(sample.label for sample in mutants)
    assert 90 <= len(mutants) <= 100
    assert len({sample.code for sample in mutants}) == len(mutants)
    assert set(labels) == set(Label)
    assert labels[Label.LOGIC_ERROR] <= 20
    assert {sample.cause_line for sample in mutants if not sample.label.is_error} == {None}
    assert {sample.prelude for sample in mutants if sample.problem == "odd"} == {PRELUDE}


def test_a_seed_gives_the_same_samples_whatever_the_jobs(corpus, samples):
    assert build_samples(corpus, mutants=100, seed=0, jobs=2) == samples


def test_without_a_corpus_or_mutants_the_exercises_remain():
    assert {sample.origin for sample in build_samples(None, mutants=0, seed=0, jobs=1)} == {"exercise"}


def test_samples_survive_a_file(samples, tmp_path):
    path = tmp_path / "new" / "samples.jsonl"
    write_samples(samples, path)
    assert read_samples(path) == samples


def test_a_damaged_file_is_named_with_its_line(samples, tmp_path):
    path = tmp_path / "samples.jsonl"
    write_samples(samples[:1], path)
    path.write_text(path.read_text() + '{"problem": "cut off')
    with pytest.raises(DataError, match=r"samples\.jsonl, line 2"):
        read_samples(path)
