import json
from collections import Counter
from dataclasses import replace

import pytest

from bench.records import DataError
from causeline import Label
from models.recipe.labelling import foreseen_label
from models.recipe.samples import Sample, build_samples, read_samples, split_by_problem, write_samples

RIGHT = "n = int(input())\r\nprint(twice(n) + 1)"
WRONG = "n = input()\nprint(twice(n) + 1)\n"
PRELUDE = "def twice(x): return 2 * x"


@pytest.fixture(scope="module", autouse=True)
def exercises_loaded_once(exercises):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("models.recipe.samples.load_exercises", lambda: exercises[::8])
        yield


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    problem = {"id": "odd", "source": "mine", "prelude": PRELUDE, "tests": [{"stdin": "2", "stdout": "5"}]}
    submissions = [
        {"id": "a", "code": RIGHT, "label": "NoError"},
        {"id": "b", "code": WRONG, "label": "TypeError", "cause_lines": [1, 2], "effect_line": 2},
        {"id": "c", "code": RIGHT + "\n", "label": "NoError"},
    ]
    (folder / "problems.jsonl").write_text(json.dumps(problem))
    rows = [json.dumps({"problem": "odd", "source": "mine", **each}) for each in submissions]
    (folder / "submissions.jsonl").write_text("\n".join(rows))
    return folder


@pytest.fixture(scope="module")
def samples(corpus):
    return build_samples(corpus, mutants=100, seed=1, jobs=1)


def test_real_submissions_are_kept_once_with_their_labels(samples):
    assert [sample for sample in samples if sample.origin == "mine"] == [
        Sample("odd", "mine", RIGHT.replace("\r", "") + "\n", PRELUDE, Label.NO_ERROR, (), None, ()),
        Sample("odd", "mine", WRONG, PRELUDE, Label.TYPE_ERROR, (1, 2), 2, (Label.TYPE_ERROR,)),
    ]


def test_a_source_may_be_named_like_the_exercises(samples):
    assert {sample.origin for sample in samples if sample.is_real} == {"mine"}
    assert replace(samples[0], origin="exercises-week-1").is_real


def test_mutants_are_distinct_and_cover_every_label(samples):
    mutants = [sample for sample in samples if sample.origin.startswith("mutation:")]
    labels = Counter(sample.label for sample in mutants)
    assert 80 <= len(mutants) <= 100
    assert len({sample.code for sample in mutants}) == len(mutants)
    assert set(labels) == set(Label)
    assert labels[Label.LOGIC_ERROR] <= 20
    assert {sample.cause_lines + sample.kinds for sample in mutants if not sample.label.is_error} == {()}


def test_a_correct_submission_is_mutated_with_its_prelude(corpus, monkeypatch):
    monkeypatch.setattr("models.recipe.samples.load_exercises", list)
    samples = build_samples(corpus, mutants=50, seed=0, jobs=1)
    assert {sample.prelude for sample in samples if sample.origin.startswith("mutation:")} == {PRELUDE}


def test_a_combined_mutant_has_a_line_for_each_kind(samples):
    combined = [sample for sample in samples if "+" in sample.origin]
    assert 5 <= len(combined) <= 10
    for sample in combined:
        assert sample.kinds[0] is sample.label
        assert len(set(sample.kinds)) == len(sample.cause_lines) == sample.origin.count("+") + 1


def test_most_crashes_are_not_foreseen_by_the_rules(samples):
    labels = (Label.TYPE_ERROR, Label.INDEX_ERROR, Label.RECURSION_ERROR)
    crashes = [each for each in samples if each.label in labels and each.origin.startswith("mutation:")]
    assert sum(foreseen_label(each.code, each.prelude) is each.label for each in crashes) < len(crashes) / 2


def test_a_held_out_program_is_neither_kept_nor_mutated(corpus, monkeypatch):
    monkeypatch.setattr("models.recipe.samples.load_exercises", list)
    held_out = ["k=int( input() ) # read\nprint(double(k)+1)"]
    samples = build_samples(corpus, mutants=50, seed=0, jobs=1, held_out=held_out)
    assert [sample.code for sample in samples] == [WRONG]


def test_missing_libraries_are_named(monkeypatch, capsys):
    monkeypatch.setattr("models.recipe.samples.missing_libraries", lambda: ["pandas"])
    monkeypatch.setattr("models.recipe.samples.sample_mutants", lambda *arguments: ())
    samples = build_samples(None, mutants=1000, seed=0, jobs=1)
    assert "install pandas" in capsys.readouterr().err
    assert not any("pandas" in sample.code for sample in samples)


def _correct(problem, code):
    return Sample(problem, "mine", code, "", Label.NO_ERROR, (), None, ())


def test_a_split_shares_no_problem_and_no_near_duplicate():
    samples = [_correct(name, code) for name in "abcd" for code in (f"{name} = 1", f"print('{name}')")]
    train, held_out = split_by_problem(samples, 0.25, seed=0)
    (chosen,) = {sample.problem for sample in held_out}
    assert len(held_out) == 2
    assert [sample.code for sample in train] == [f"print('{name}')" for name in "abcd" if name != chosen]


@pytest.mark.parametrize(("problems", "share", "complaint"), [("a", 0.5, "2 problems"), ("ab", 1, "between")])
def test_an_impossible_split_is_explained(problems, share, complaint):
    with pytest.raises(DataError, match=complaint):
        split_by_problem([_correct(name, "pass") for name in problems], share, seed=0)


def test_a_seed_gives_the_same_samples_whatever_the_jobs(corpus, samples):
    assert build_samples(corpus, mutants=100, seed=1, jobs=2) == samples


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
