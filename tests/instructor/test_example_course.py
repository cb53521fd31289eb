"""The course in examples/ passes its own check, and its sample submissions show the mistakes they are for."""

from pathlib import Path

import pytest

from causeline import Settings
from causeline.config.course import load_course
from causeline.instructor.authoring.programs import try_program
from causeline.source.reading import read_document

EXAMPLES = Path(__file__).parents[2] / "examples"
COURSE = EXAMPLES / "course"
LABELS = {
    "ticket": ["TypeError", "LogicError", "TypeError", "NoError"],
    "average": ["LogicError", "NoError", "TypeError", "SyntaxError"],
    "doubling": ["ValueError", "LogicError"],
    "word_counts": ["KeyError", "LogicError"],
    "digit_sum": ["NoError", "RecursionError", "LogicError"],
    "merge": ["LogicError", "IndexError"],
    "rainfall": ["KeyError", "LogicError", "NoError"],
}


def test_the_course_passes_its_check(causeline):
    code, out = causeline("course", "check", "--strict", "--run", "always", COURSE)

    assert code == 0, out
    assert out.count("  ok  ") == len(LABELS)


@pytest.mark.parametrize("name", LABELS)
def test_the_sample_submissions(name):
    assignments = load_course(COURSE / "causeline.toml").assignments
    assignment = next(each for each in assignments if Path(each.starter).stem == name)
    documents = map(read_document, sorted(EXAMPLES.glob(f"submissions/*/{name}.py")))
    trials = [try_program(each, assignment, COURSE, Settings(run="always")) for each in documents]

    assert [trial.diagnosis.label for trial in trials] == LABELS[name]
    assert not any(trial.obstacle for trial in trials)
