"""Up to the limits a program is checked by every stage, and past them it is refused with the reason."""

import pytest

from causeline import Document, Label, Settings, diagnose
from causeline.cli import main
from causeline.source.reading import DEEPEST, LONGEST_LINE, MOST_LINES, exceeded_limit

CHAINS = {
    "elif": lambda n: "x = int(input())\nif x == -1:\n    pass\n" + "elif x == 0:\n    pass\n" * n,
    "operator": lambda n: "x = int(input())\nx = x" + " + x" * n + "\n",
    "method": lambda n: "x = input()\nx = x" + ".strip()" * (n // 2) + "\n",
}


@pytest.mark.parametrize("chain", CHAINS.values(), ids=CHAINS)
def test_a_chain_is_checked_up_to_the_limit_and_refused_past_it(chain):
    within = Document(chain(DEEPEST - 5) + "print(totl)\n")
    diagnosis = diagnose(within, Settings(trial_seconds=0))

    assert exceeded_limit(within) is None
    assert (diagnosis.label, diagnosis.notices) == (Label.NAME_ERROR, ())
    assert "nested too deeply" in exceeded_limit(Document(chain(DEEPEST + 5)))


def test_the_limits_of_length_are_exact():
    assert exceeded_limit(Document("\n" * MOST_LINES)) is None
    assert "20,000 lines" in exceeded_limit(Document("\n" * MOST_LINES + "x"))
    assert exceeded_limit(Document("#" * LONGEST_LINE)) is None
    assert exceeded_limit(Document("\n#" + "#" * LONGEST_LINE)).startswith("Line 2 is too long")


def test_a_notebooks_line_is_named_by_its_cell():
    notebook = Document.from_cells(["x = 1", None, "\n#" + "#" * LONGEST_LINE])

    assert exceeded_limit(notebook).startswith("Line 2 of cell 3 is too long")


def test_what_python_itself_finds_too_deep_is_a_syntax_error():
    document = Document("x = " + "(" * 600 + ")" * 600)

    assert exceeded_limit(document) is None
    assert diagnose(document, Settings(run="never")).findings[0].rule == "nested-too-deeply"


def test_the_terminal_gives_the_reason(tmp_path, capsys):
    (path := tmp_path / "deep.py").write_text(CHAINS["operator"](DEEPEST + 5))

    assert main(["check", str(path)]) == 2
    assert "Line 2 is nested too deeply to check: the limit is 500 levels" in capsys.readouterr().err


def test_one_rule_reports_only_its_first_mistakes():
    text = "".join(f"print(name_{number})\n" for number in range(300))

    findings = diagnose(Document(text), Settings(run="never")).findings

    assert [finding.effect.line for finding in findings] == list(range(1, 51))
