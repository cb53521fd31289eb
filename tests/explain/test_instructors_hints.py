"""An instructor's own hints reach the student whole, marked, and as mere text."""

import json

import pytest
from lsprotocol import types

from causeline import Document, Language, Settings, Stage, diagnose
from causeline.cli import main
from causeline.lsp.hover import hover
from causeline.lsp.positions import Positions

LONG = "Think again. " * 30 + "Done."
COURSE = f'''version = 1
depth = "nudge"
[hints]
undefined-name = "See week 1."
forbidden-construct = "See week 2."

[[assignment]]
name = "Half"
files = ["half.py"]
forbid = ["eval"]
hints = {{ forbidden-construct = "{LONG}" }}

[[assignment.test]]
call = "half(4)"
returns = "2"

[[assignment.test]]
call = "half(1)"
returns = "0.5"
hint = """
  Is [1](http://a) <b>odd</b>?\\u001b[2J {{x}}
    - `half(1)`
"""
'''
HINT = "Is [1](http://a) <b>odd</b>?\\x1b[2J {x}\n  - `half(1)`"
WRONG = "def half(n):\n    return n // 2\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "causeline.toml").write_text(COURSE)
    return tmp_path


def first_finding(path, code, **settings):
    return diagnose(Document(code, path), Settings(stages=set(Stage) - {Stage.MODEL}, **settings)).findings[0]


@pytest.mark.parametrize(
    ("name", "code", "hint"),
    [
        ("half.py", WRONG, HINT),
        ("half.py", "def half(n):\n    return {4: 2}[n]\n", HINT),
        ("half.py", "def half(n):\n    return 2 if n == 4 else nn\n", f"{HINT}\nSee week 1."),
        ("half.py", "def half(n):\n    return n\n", ""),
        ("half.py", "def half(n):\n    return eval('n / 2')\n", LONG),
        ("other.py", "print(nothing)\n", "See week 1."),
    ],
    ids=["wrong", "crash", "both", "another-test", "assignment-wins", "course-wide"],
)
def test_a_finding_has_the_hints_of_its_test_and_its_rule(folder, name, code, hint):
    finding = first_finding(folder / name, code)

    assert "\n".join(finding.explanation.hint) == hint
    assert finding.message.partition("\nYour instructor's hint: ")[2] == hint


def test_the_mark_is_translated(folder):
    assert first_finding(folder / "a.py", "print(x)", language="zh-cn").message.endswith(
        "老师的提示：See week 1."
    )


def test_the_terminal_and_json_show_it(folder, capsys):
    (folder / "half.py").write_text(WRONG)
    main(["check", str(folder)])
    assert "Your instructor's hint: Is [1](http://a) <b>odd</b>?\\x1b[2J {x}\n" in capsys.readouterr().out

    main(["check", "--format", "json", str(folder)])
    assert json.loads(capsys.readouterr().out)["findings"][0]["instructor_hint"] == HINT


def test_a_hover_shows_no_markup_of_it(folder):
    finding = first_finding(folder / "half.py", WRONG)
    positions = Positions(Document(WRONG), "utf-16")
    shown = hover([finding], types.Position(1, 12), positions, types.MarkupKind.Markdown, Language.ENGLISH)

    title, first, second = shown.contents.value.split("\n\n")[-1].split("  \n")
    assert title == "**Your instructor's hint:**"
    assert first.startswith(r"Is \[1\]\(http\:\/\/a\) \<b\>")
    assert second == r"&nbsp;&nbsp;\- \`half\(1\)\`"


@pytest.mark.parametrize("code", ["def half(n):\n    return n.half\n", "def halve(n):\n    return n / 2\n"])
def test_a_crash_in_every_test_gets_no_tests_hint(tmp_path, code):
    (tmp_path / "causeline.toml").write_text(COURSE.replace('returns = "2"', 'returns = "2"\nhint = "Even."'))

    assert not first_finding(tmp_path / "half.py", code).explanation.hint


def test_a_second_crash_in_a_test_does_not_repeat_its_hint(tmp_path):
    test = '[[assignment.test]]\nstdin = "0"\nstdout = ""\nhint = "Zero."'
    (tmp_path / "causeline.toml").write_text(
        f'version = 1\n[[assignment]]\nname = "A"\nfiles = ["*"]\n{test}'
    )
    code = "print(1 / int(input()))\nprint([1].pop(4))\n"
    findings = diagnose(Document(code, tmp_path / "a.py"), Settings(trial_seconds=0)).findings

    assert [tuple(each.explanation.hint) for each in findings] == [("Zero.",), ()]
