"""Tests of tracing that the programs in programs/causes cannot express."""

import pytest

from causeline import Depth, Document, Settings, Stage, diagnose
from pythons import other_python

STAGES = {Stage.SYNTAX, Stage.RUN, Stage.CAUSE}
TYPED = "def plus_one(n):\n    return n + 1\n\nage = input()\nprint(plus_one(age))\n"
EVERY_CONSTRUCT = '''"""A docstring."""
from __future__ import annotations
import asyncio, dataclasses

@dataclasses.dataclass
class Point:
    """Another."""
    x: int = 1
    y: list[int] | None = None

class Child(Point):
    def __init__(self):
        super().__init__(2)

def count(*rest, limit: int = 2, **options):
    "And one here."
    global shared
    shared = yield from range(limit)

async def wait():
    return

asyncio.run(wait())
first, *others = grid = [[n for n in count()], {1: 2}, {3}]
with open(__file__ + ".out", "w") as file:
    del others[0]
assert (size := len(first[::1])) and f"{size!r:>{size}}" and count.__doc__ and Child().x == 2
missing = others[0] if size else (lambda: 0)()
print(missing[0])
'''


def test_the_chain_of_steps_has_places_and_values():
    [finding] = diagnose(Document(TYPED), Settings(stages=STAGES)).findings

    assert [(step.place.line, str(step.words)) for step in finding.steps] == [
        (4, "Line 4 stored `'2'` in `age`."),
        (5, "Line 5 passed `'2'` to `plus_one`, as `n`."),
    ]
    assert [call.line for call in finding.calls] == [5]


def test_probing_changes_nothing_that_a_program_does():
    [finding] = diagnose(Document(EVERY_CONSTRUCT), Settings(stages=STAGES, trial_seconds=0)).findings

    assert (finding.rule, finding.effect.line) == ("wrong-value", 29)


def test_a_python_that_tells_no_columns_gives_the_same_cause():
    [finding] = diagnose(Document(TYPED), Settings(python=other_python("3.9"), stages=STAGES)).findings

    assert (finding.rule, finding.cause.line, finding.effect.line) == ("text-as-number", 4, 2)


def test_a_missing_file_is_matched_with_its_neighbours(tmp_path):
    (tmp_path / "marks.txt").touch()
    [finding] = diagnose(
        Document("open('data/marks.txt')\n", tmp_path / "a.py"), Settings(stages=STAGES)
    ).findings

    assert "Did you mean `marks.txt`?" in finding.message


@pytest.mark.parametrize(
    ("course", "asked", "given"),
    [
        (None, Depth.FIX, Depth.FIX),
        ("", Depth.FIX, Depth.EXPLAIN),
        ('depth = "fix"', None, Depth.FIX),
        ('depth = "fix"', Depth.NUDGE, Depth.NUDGE),
        ('depth = "nudge"', Depth.EXPLAIN, Depth.NUDGE),
    ],
)
def test_the_depth_never_goes_beyond_the_courses(tmp_path, course, asked, given):
    if course is not None:
        (tmp_path / "causeline.toml").write_text(f"version = 1\n{course}\n")
    [finding] = diagnose(Document(TYPED, tmp_path / "a.py"), Settings(depth=asked, stages=STAGES)).findings

    assert bool(finding.steps) == (given is not Depth.NUDGE)
    assert finding.message.endswith("?") == (given is not Depth.FIX)
    assert "ine 4" in finding.message


def test_a_runaway_recursion_is_not_said_to_start_at_an_earlier_call_that_ended():
    text = "def down(n):\n    return 1 if n == 1 else n * down(n - 1)\n\ndown(5) + 1\nprint(down(0))\n"
    findings = diagnose(Document(text), Settings(trial_seconds=0)).findings

    [message] = [each.message for each in findings if each.rule == "runaway-recursion"]
    assert "went from `down(-" in message
