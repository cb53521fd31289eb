"""A course that is written loads back equal, and reads as an instructor would have typed it."""

import random

import pytest

from causeline.config.course import Course, load_course
from causeline.config.course.writing import course_text


def reloaded(course, folder, comments=()):
    path = folder / "causeline.toml"
    path.write_text(course_text(course, comments), encoding="utf-8")
    return load_course(path)


def with_text(text):
    assignment = {
        "name": "A",
        "files": ["a.py"],
        "statement": text,
        "test": [{"stdin": text, "stdout": text}],
    }
    return Course.model_validate({"version": 1, "assignment": [assignment]})


def test_the_layout(tmp_path):
    tests = [{"stdin": "1 2\n", "stdout": "a\nb\n"}, {"call": 'f("x")', "returns": "1", "tolerance": 0.5}]
    first = {"name": "平均", "files": ["a.py"], "prompts": False, "test": tests}
    first["hints"] = {"text-as-number": "Use int."}
    course = Course.model_validate(
        {"version": 1, "depth": "fix", "assignment": [first, {"name": "B", "files": ["b.py"]}]}
    )

    assert course_text(course, ["Week 1"]) == (
        '# Week 1\nversion = 1\ndepth = "fix"\n\n'
        '[[assignment]]\nname = "平均"\nfiles = ["a.py"]\nprompts = false\n\n'
        '[assignment.hints]\ntext-as-number = "Use int."\n\n'
        "[[assignment.test]]\nstdin = \"1 2\\n\"\nstdout = '''\na\nb\n'''\n\n"
        '[[assignment.test]]\ncall = \'f("x")\'\nreturns = "1"\ntolerance = 0.5\n\n'
        '[[assignment]]\nname = "B"\nfiles = ["b.py"]\n'
    )
    assert reloaded(course, tmp_path) == course


@pytest.mark.parametrize("text", ["", "\na\nb", "a\r\nb\rc", "a\n'''\nb", "a\nb'", "\x1b[0m\x7f\0", "a\\\nb"])
def test_awkward_text(tmp_path, text):
    assert reloaded(with_text(text), tmp_path, [text]) == with_text(text)


def test_any_mix_of_special_characters(tmp_path):
    chance = random.Random(0)
    for _ in range(300):
        text = "".join(
            chance.choices("'''\"\"\\\n\n\n\r\t #[a中😀\u2028\x85\ufeff\x0c", k=chance.randrange(9))
        )
        assert reloaded(with_text(text), tmp_path) == with_text(text)
