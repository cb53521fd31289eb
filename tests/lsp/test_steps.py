"""Stepping through a run, as the protocol carries it."""

from types import SimpleNamespace

import pytest

from causeline import Assignment, Document, Settings
from causeline.config.settings.resolver import resolve_given
from causeline.lsp.playback import playback_json
from causeline.lsp.view import View
from causeline.pipeline.playback import MOST_PICTURES, step_through
from lsp.editor import ask, open_file, session, trusted


def steps_of(source, path=None, cause_line=None, test=None, **settings):
    view = View("file:///a.py", 1, Document(source, path), resolve_given(Settings(**settings), None))
    playback = step_through(view.context, None, cause_line=cause_line, test=test)
    return playback and playback_json(playback, view, lambda _, place: place.document.path.as_uri())


def picture(run, step):
    calls = [run["calls"][index] for index in step["calls"]]
    return SimpleNamespace(
        names=[call["name"] for call in calls],
        variables={name: value for call in calls for name, value in call["variables"]},
        objects={run["objects"][index]["number"]: run["objects"][index] for index in step["objects"]},
        output="".join(piece["text"] for piece in run["console"][: step["output"]]),
    )


def test_each_step_has_its_line_calls_variables_and_output_so_far():
    run = steps_of("import math\ndef twice(n):\n    return 2 * n\nprint('a')\nx = twice(4)\nprint(x)\n")
    steps = run["steps"]

    assert [(each["event"], each["line"]) for each in steps] == [
        *(("line", line) for line in (1, 2, 4, 5, 3)),
        *(("return", 3), ("line", 6), ("end", 6)),
    ]
    inside = picture(run, steps[5])
    assert (inside.names, inside.variables, inside.output) == (["main.py", "twice"], {"n": "4"}, "a\n")
    assert (steps[5]["returned"], picture(run, steps[-1]).output) == ("8", "a\n8\n")


def test_names_that_share_a_list_have_one_number_and_no_code_of_the_students_runs():
    source = """\
class Node:
    count = 0
    def __repr__(self):
        print("called")
a = [1]
b, c, node = a, a[:], Node()
node.items, node.next = a, node
b.append({"k": 2})
"""
    run = steps_of(source)
    end = picture(run, run["steps"][-1])
    a, b, c, node = (end.variables[name] for name in ("a", "b", "c", "node"))

    assert a == b != c
    assert end.objects[node]["items"] == (("items", a), ("next", node))
    assert end.objects[end.objects[a]["items"][1][1]]["items"] == (("'k'", "2"),)
    assert end.objects[end.variables["Node"]]["items"] == (("count", "0"),)
    assert picture(run, run["steps"][-2]).variables["a"] == a
    assert end.output == ""


def test_a_long_run_is_bounded_and_keeps_its_start_its_cause_and_its_crash():
    source = "for i in range(2000):\n    pass\nn = i - 1999\nfor i in range(2000):\n    pass\nprint(1 / n)\n"
    run = steps_of(source, cause_line=3)
    by_number = {step["number"]: step for step in run["steps"]}

    assert (len(by_number), run["total"] > 8000, run["isAtCause"]) == (MOST_PICTURES, True, True)
    assert [by_number[number]["line"] for number in (1, run["start"])] == [1, 3]
    assert by_number[run["total"]]["raised"] == "ZeroDivisionError"


@pytest.mark.parametrize(
    ("source", "ending"),
    [
        ("n = 0\nwhile n >= 0:\n    n += 1\n", "out-of-time"),
        ("def f(n):\n    return f(n + 1)\nf(0)\n", "crashed"),
    ],
)
def test_a_run_that_never_ends_has_steps_too(source, ending):
    run = steps_of(source)
    assert (run["ending"], len(run["steps"]) > 500) == (ending, True)
    assert max(len(step["calls"]) for step in run["steps"]) <= 12


def test_a_test_is_stepped_into_with_the_variables_of_its_file():
    tests = ({"call": "f(1)", "returns": "3"}, {"call": "f(5)", "returns": "0"})
    assignment = Assignment(name="", files=("*",), test=tests)
    for test, given in ((0, "1"), (None, "5")):
        run = steps_of("K = 2\ndef f(n):\n    return n + K\n", test=test, assignment=assignment)
        assert picture(run, run["steps"][-1]).variables == {"K": "2", "n": given}
        assert run["call"] == f"f({given})"


def test_a_table_shows_its_first_rows():
    run = steps_of("import pandas\nt = pandas.DataFrame({'price': [31, 42]})\n", run="always")
    [table] = picture(run, run["steps"][-1]).objects.values()
    assert table["text"].split() == ["2", "×", "1", "price", "0", "31", "1", "42"]


async def test_it_opens_at_a_cause_in_another_file(workspace):
    (workspace / "bank.py").write_text("def load():\n    balance = input('B? ')\n    return balance\n")
    async with session(**trusted(workspace)) as client:
        uri = open_file(client, "import bank\nprint(bank.load() + 1)\n", (workspace / "a.py").as_uri())
        run = await ask(client, "stepThrough", uri, None, False)

    start = next(step for step in run["steps"] if step["number"] == run["start"])
    assert (run["files"][start["file"]]["name"], start["line"], run["isGuessed"]) == ("bank.py", 2, True)
    assert [piece["kind"] for piece in run["console"]] == ["output", "typed"]


def test_what_cant_be_run_has_no_steps():
    assert steps_of("print(1\n") is None
    assert steps_of("print(1)\n", run="never") is None


def test_the_steps_end_where_a_library_is_needed():
    run = steps_of("x = 1\nimport numpy\nprint(x)\n")
    assert (run["total"], run["ending"]) == (2, "blocked")
