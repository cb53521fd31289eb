import pytest

from causeline import Label
from models.recipe.exercises import load_exercises
from models.recipe.labelling import label_program


def test_the_solutions_of_each_exercise_agree(exercises):
    failing = [
        exercise.id
        for exercise in exercises
        for solution in exercise.solutions[1:]
        if label_program(solution, exercise.tests).label is not Label.NO_ERROR
    ]
    assert len(exercises) >= 250
    assert failing == []


def test_expectations_come_from_the_first_solution(tmp_path):
    (tmp_path / "mine.toml").write_text(
        '[echo]\nstdin = ["a"]\nsolutions = ["print(input() * 2)"]\n'
        '[text]\ncalls = ["f(1)"]\nsolutions = ["f = str"]\n'
    )
    echo, text = load_exercises(tmp_path)
    assert (echo.id, echo.tests) == ("exercise/mine/echo", ({"stdin": "a\n", "stdout": "aa\n"},))
    assert text.tests == ({"call": "f(1)", "returns": "'1'"},)


def test_tables_are_written_by_the_prelude(tmp_path):
    (tmp_path / "marks.csv").write_text("name\nO'Neil\n")
    (tmp_path / "mine.toml").write_text(
        '[show]\nstdin = [""]\ntables = ["marks.csv"]\nsolutions = ["print(open(\'marks.csv\').read())"]\n'
    )
    assert load_exercises(tmp_path)[0].tests[0]["stdout"] == "name\nO'Neil\n\n"


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        ('stdin = ["a"]\nsolutions = ["int(input())"]', "fails with ValueError"),
        ('solutions = ["1"]', "neither"),
    ],
)
def test_an_unusable_exercise_is_named(tmp_path, entry, complaint):
    (tmp_path / "mine.toml").write_text(f"[broken]\n{entry}\n")
    with pytest.raises(ValueError, match=f"exercise/mine/broken.*{complaint}"):
        load_exercises(tmp_path)
