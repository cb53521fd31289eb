"""Gathering trials, and fitting the scorers to them. Fitting needs the `train` extra."""

import pickle
from random import Random

import pytest

from bench.datasets.corpus import Problem, Submission
from causeline.source.program import Program
from causeline.stages.cause.trials import Ranking
from models.recipe.ranking.gathering import gather_trials, record_of
from models.recipe.ranking.mutants import draw_mutants


def pair(limit, **changes):
    code = f"n = int(input())\nbig = n > {limit}\nprint(big)\n"
    tests = [{"stdin": f"{n}\n", "stdout": str(n >= limit)} for n in (limit, limit - 1)]
    fields = {"label": "LogicError", "cause_lines": (2,), "fix": code.replace(">", ">="), **changes}
    submission = Submission(id=str(limit), problem=str(limit), source="made", code=code, **fields)
    return submission, Problem(id=str(limit), source="made", tests=tests)


@pytest.fixture(scope="module")
def records():
    return gather_trials([pair(limit) for limit in range(10, 20)], mutants=0, seed=0, jobs=1)


@pytest.fixture(scope="module")
def fit_ranking():
    pytest.importorskip("torch")
    from models.recipe.ranking.fitting import fit_ranking

    return fit_ranking


@pytest.fixture(scope="module")
def fitted(records, fit_ranking):
    return fit_ranking(records, [{2: 0.9, 3: 0.1}] * len(records), 0, None)


def test_a_record_has_the_trials_of_every_line_and_can_be_stored(records):
    record = pickle.loads(pickle.dumps(records[0]))

    assert (record.problem, record.code, record.prelude) == ("10", pair(10)[0].code, "")
    assert {each.change.line for each in record.trials} == {1, 2, 3}
    assert "boundary" in {each.change.kind for each in record.trials if each.is_confirming}


def test_gathering_repeats(records):
    assert gather_trials([pair(10)], 0, 0, 1)[0].trials == records[0].trials


def test_a_program_without_cause_lines_gives_no_record():
    assert gather_trials([pair(10, cause_lines=())], 0, 0, 1) == []


def test_mutants_repeat_and_differ_from_their_fix_at_the_cause(exercises):
    mutants = draw_mutants(exercises, 30, Random(0))

    assert mutants == draw_mutants(exercises, 30, Random(0))
    assert all(each.code != each.fix and Program.of(each.code) for each in mutants)
    assert draw_mutants([], 30, Random(0)) == []


def test_some_mutants_are_checked_by_a_file_of_tests(exercises):
    mutants = (each for each in draw_mutants(exercises, 30, Random(0)) if not each.tests)
    record = next(filter(None, map(record_of, mutants)))

    assert record.case.checks[0].job.suite
    assert set(record.cause_lines) <= set(record.case.lines)


def test_the_scorers_learn_the_line_and_the_edit(records, fitted):
    scorers, kinds = fitted
    record, ranking = records[0], Ranking(scorers)
    program = Program.of(record.code)
    suspicion = ranking.suspicion(program, record.case)
    promise = ranking.promise(program, record.case, [each.change for each in record.trials], suspicion)

    assert scorers.keys() == {"lines", "edits", "causes"}
    assert "reading" in scorers["lines"].names
    assert next(iter(promise)).applied_to(record.code) == record.fix
    assert ranking.cause(record.case, suspicion, record.trials, promise) == 2
    assert max(kinds, key=kinds.get) == "boundary"


@pytest.mark.parametrize("count", [0, 1])
def test_too_few_records_leave_the_fixed_rule(records, fit_ranking, count):
    assert fit_ranking(records[:count], [{}] * count, 0, None)[0] == {}


def test_with_nothing_to_learn_the_scorers_stay_as_they_were(fitted, fit_ranking):
    scorers, kinds = fit_ranking([], [], 0, fitted[0])

    assert all(scorers[name] is each for name, each in fitted[0].items())
    assert kinds == {}
