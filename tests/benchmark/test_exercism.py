import json
import random

from bench.cli import main
from bench.exercism.mutants import draw_mutants
from projects import write

EXAMPLE = 'def is_adult(age):\n    """Say é."""\n    return age >= 18\n'
TRACK = {
    "exercises/practice/adult/.meta/config.json": json.dumps(
        {"files": {"solution": ["adult.py"], "example": [".meta/example.py"]}}
    ),
    "exercises/practice/adult/.meta/example.py": EXAMPLE,
    "exercises/practice/adult/adult.py": "def is_adult(age):\n    pass\n",
    "exercises/practice/adult/adult_test.py": """
        from adult import is_adult

        def test_adult():
            assert is_adult(18) and not is_adult(16)
    """,
}


def test_mutants_change_one_line_of_code():
    mutants = draw_mutants(EXAMPLE, 9, random.Random(0))

    assert {each.source.split("\n")[2].strip() for each in mutants} == {
        "return age > 18",
        "return age >= 17",
        "return age >= 19",
    }
    assert {each.line for each in mutants} == {3}


def test_a_track_is_scored_against_real_pytest(tmp_path, capsys):
    write(tmp_path, TRACK)

    assert main(["exercism", str(tmp_path), "--mutants", "3", "--out", str(tmp_path / "out")]) == 0

    shown = " ".join(capsys.readouterr().out.split())
    assert "untouched 1 100.0 0.0" in shown and "all 3 100.0 2 100.0" in shown


def test_a_folder_that_is_no_track(tmp_path, capsys):
    assert main(["exercism", str(tmp_path)]) == 2
    assert "clone of the track" in capsys.readouterr().err
