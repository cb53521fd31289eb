"""The report's groups, who did not start or hand in, and each test's result."""

import tomllib
from importlib.resources import files

import pytest

from causeline.core import Note
from causeline.explain.catalogue import load_catalogue
from causeline.instructor.report.symptoms import symptom_in
from causeline.stages.model.bundle import read_manifest, shipped_folder
from downloads import lay_out

COURSE = """version = 1
[[assignment]]
name = "Triple"
files = ["triple.py"]
starter = "start.py"
test = [{ call = "triple(0)", returns = "0" }, { call = "triple(5)", returns = "15" }]
[[assignment]]
name = "Halve"
files = ["halve.py"]
test = [{ call = "halve(8)", returns = "4" }]
[[assignment]]
name = "Next week"
files = ["later.py"]
"""
STARTER = "def triple(n):\n    result = 1\n    return result\n"
TITLES = tomllib.loads((files("causeline.instructor.report") / "titles.toml").read_text("utf-8"))


@pytest.fixture
def on_class(report, tmp_path):
    def run(work, *options):
        lay_out(tmp_path, {"course/causeline.toml": COURSE, "course/start.py": STARTER})
        lay_out(tmp_path / "class", work)
        return report("class", "--course", "course", *options)

    return run


def triple(body):
    return f"def triple(n):\n    {body}\n"


def groups(made):
    return {(row["student"], row["assignment"]): row["groups"] for row in made.rows}


def test_failures_are_grouped_by_rule_and_edit_and_the_rest_of_the_class_is_told_apart(on_class):
    made = on_class(
        {
            "s1/triple.py": triple("print(n * 3)"),
            "s1/halve.py": "def halve(n):\n    print(n // 2)\n",
            "s2/triple.py": triple("return n + 3"),
            "s3/triple.py": triple("pass"),
            "s3/halve.py": "def halve(n):\n    return n.half()\n",
            "s4/triple.py": STARTER.replace("\n", "\r\n\r\n"),
            "s4/halve.py": "def halve(n):\n    print(n // 2)\n",
        },
        "--trial-seconds=20",
    )

    assert groups(made) == {
        ("s1", "Halve"): "Prints instead of returning",
        ("s1", "Triple"): "Prints instead of returning",
        ("s2", "Triple"): "Uses the wrong operator",
        ("s3", "Halve"): "Uses a method that the value doesn't have",
        ("s3", "Triple"): "Not started",
        ("s4", "Halve"): "Prints instead of returning",
        ("s4", "Triple"): "Not started",
    }
    assert made.headings[1:4] == ["What to cover", "Prints instead of returning", "Not started"]
    assert len(set(made.headings)) == len(made.headings)
    assert "The tests pass with return n * 3." in made.text
    assert "AttributeError" in made.text and "OtherError" not in made.text
    assert "Handed in nothing: s2" in made.text and "Not started: s3 s4" in made.text
    assert [row["not_handed_in"] for row in made.rows if row["not_handed_in"]] == ["Halve"]
    assert "7 files from 4 students" in made.said


def test_what_nothing_explains_goes_by_its_result_then_by_its_difference_and_comes_last(on_class):
    bodies = [
        "return n * n",
        "return n**2",
        "return 5 * n",
        "return str(3 * n)",
        "return 9 * n",
        "return 8 * n",
    ]
    made = on_class({f"s{n}/triple.py": triple(body) for n, body in enumerate(bodies)}, "--no-trials")

    assert made.headings[2:5] == [
        "Triple: triple(5) gives 25, not 15",
        "Gives the right answer in the wrong form",
        "Other wrong answers in Triple",
    ]
    assert "Who: s0 s1 s2" in made.text
    assert "5 of 6" in made.text.partition("Files that pass each test")[2].partition("test 2")[0]
    assert (made.rows[0]["passed_tests"], made.rows[0]["failed_tests"]) == ("test 1", "test 2")


def test_a_file_that_fits_no_assignment_casts_doubt_on_a_missing_one(on_class):
    made = on_class({"ann/triple.py": triple("return 3 * n"), "bo/tripel.py": "x = 1"}, "--no-trials")

    assert "Handed in nothing: bo (has an unchecked file)" in made.text


@pytest.mark.parametrize(
    ("names", "ids"),
    [
        (["Ann Lee_4711_assignsubmission_file/triple.py"], ["4711"]),
        (["leeann_LATE_31_900_triple.py", "kimbo_32_901_triple.py"], ["32", "31"]),
    ],
)
def test_the_platforms_ids_are_kept(on_class, names, ids):
    assert [row["id"] for row in on_class(dict.fromkeys(names, "x = 1"), "--run", "never").rows] == ids


def test_titles_and_edits_are_text_and_hold_no_names(on_class):
    signed = triple("return '<img src=x>' + 'x' * 40 + ' Odile Quist'")
    work = {
        "Odile Quist_77123_assignsubmission_file/triple.py": signed,
        "Wren Ash_77124_assignsubmission_file/triple.py": signed,
        "Wren Ash_77124_assignsubmission_file/halve.py": "def halve(wren):\n    print(wren // 2)  # Wrenn\n",
        "Odile Quist_77123_assignsubmission_file/halve.py": "class Quist(Exception): ...\nraise Quist",
    }
    made = on_class(work, "--hide-names", "--trial-seconds=20")

    assert "gives '<img src=x>" in made.headings[2] and "<img" not in made.html
    assert "The tests pass with return [name] // 2" in made.text
    shown = f"{made.html} {made.rows} {made.said}".lower()
    assert not [name for name in ("odil", "quist", "wren", "7712") if name in shown]


@pytest.mark.parametrize(
    ("expected", "got", "symptom"),
    [
        ("4", "None", "none"),
        ("4", "4.0", "form"),
        ("[1, 2]", "(1, 2)", "form"),
        ("4", "5", "by-one"),
        ("4", "9", ""),
        ("1", "0", ""),
        ("True", "False", ""),
        ("4", "[]", "kind"),
        ("[1, 2]", "[2, 1]", "order"),
        ("[1, 2]", "[1]", "items-missing"),
        ("[]", "[1]", "items-extra"),
        ("[1, 2, 3]", "[1, ...]", ""),
        ("'ab'", "'ba'", ""),
    ],
)
def test_how_a_returned_value_differs(expected, got, symptom):
    assert symptom_in([Note("run.wrong-value", {"expected": expected, "got": got})]) == symptom


def test_every_kind_of_edit_has_a_title_and_every_title_a_rule():
    messages = load_catalogue("en").messages

    assert set(read_manifest(shipped_folder()).edit_kinds) - set(TITLES["edits"]) == {"print-or-return"}
    assert [key for key in TITLES["rules"] if key.partition(".")[::2] not in messages] == []
