import io
import sys
from pathlib import Path

import pytest

from causeline import Certainty, Document, Label, Language, Span
from causeline.cli.excerpt import excerpt
from causeline.cli.outcome import Checked, Tally
from causeline.cli.progress import ProgressBar
from causeline.cli.text_format import TextReport
from made_up import diagnosis, finding


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture(autouse=True)
def ordinary_environment(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    for name in ("NO_COLOR", "FORCE_COLOR", "TTY_COMPATIBLE", "TTY_INTERACTIVE"):
        monkeypatch.delenv(name, raising=False)


def rows(text, found, width=80, encoding="utf-8"):
    lines = excerpt(
        Document(text), found, style="", width=width, encoding=encoding, language=Language.ENGLISH
    )
    return [row.plain for row in lines]


def report(text, *findings, name="a.py"):
    outcome = Checked(Path(name), Document(text), diagnosis(*findings))
    printer = TextReport(Language.ENGLISH)
    printer.show(outcome)
    printer.summarise(Tally().adding(outcome))


def test_a_whole_report(capsys):
    report("age = input()\nprint(age + 1)\n", finding(Span(2, 6, 2, 13), Span(1, 6, 1, 13)))

    assert capsys.readouterr().out.splitlines() == [
        "TypeError in a.py:2",
        "  `age` is text.",
        "",
        "  1 | age = input()",
        "    |       ------- the cause",
        "  2 | print(age + 1)",
        "    |       ^^^^^^^ where it goes wrong",
        "",
        "  Meaning.",
        "",
        "  Why.",
        "  What now?",
        "",
        "Found 1 error in 1 file.",
    ]


def test_syntax_errors_are_listed_from_the_top(capsys):
    report("a\nb\n", *(finding(Span(line, 0, line, 1), label=Label.SYNTAX_ERROR) for line in (2, 1)))
    out = capsys.readouterr().out

    assert out.index("a.py:1") < out.index("a.py:2")
    assert out.count("Meaning.") == 1


def test_a_possible_finding_is_not_counted_as_an_error(capsys):
    report("x", finding(Span(1, 0, 1, 1), certainty=Certainty.POSSIBLE))
    lines = capsys.readouterr().out.splitlines()

    assert lines[0] == "Possible TypeError in a.py:1"
    assert lines[-1].startswith("Found no errors in 1 file. 1 possible problem is worth a look.")


@pytest.mark.parametrize(
    ("encoding", "expected"),
    [
        ("utf-8", ["  1 |     '😀e\u0301' + 名", "    |             ^^"]),
        ("ascii", [r"  1 |     '\U0001f600e\u0301' + \u540d", "    |" + " " * 27 + "^^^^^^"]),
    ],
)
def test_marks_line_up_after_tabs_and_wide_characters(encoding, expected):
    assert rows("\t'😀e\u0301' + 名", finding(Span(1, 9, 1, 10)), encoding=encoding) == expected


def test_gaps_calls_and_a_cause_below_its_effect():
    found = finding(Span(1, 0, 2, 1), Span(3, 1, 3, 1), calls=(Span(10, 0, 10, 1),))

    assert rows("\n".join("abcdefghij"), found) == [
        "   1 | a",
        "     | ^ where it goes wrong",
        "   2 | b",
        "   3 | c",
        "     |  - the cause",
        " ...",
        "  10 | j",
        "     | - called from here",
    ]


def test_a_call_on_the_failing_line_is_not_marked():
    found = finding(Span(1, 0, 1, 8), calls=(Span(1, 4, 1, 8),))

    assert rows("n * f(n)", found) == ["  1 | n * f(n)", "    | ^^^^^^^^"]


def test_a_long_line_is_cut_around_its_mark():
    source, marks = rows("a" * 500 + "X" + "b" * 500, finding(Span(1, 500, 1, 501)))

    assert len(source) <= 80
    assert source.startswith("  1 | ...a") and source.endswith("b...")
    assert source.index("X") == marks.index("^") == len(marks) - 1


def test_students_text_stays_text(capsys):
    report("[red]:smile:\x1b[2J\u202e", finding(Span(1, 0, 1, 1), story="`[/b]`"), name="[bold]\x1b]0;\n.py")
    out = capsys.readouterr().out

    assert "\x1b" not in out
    for text in (r"[red]:smile:\x1b[2J\u202e", r"[bold]\x1b]0;\n.py", "`[/b]`"):
        assert text in out


@pytest.mark.parametrize(("no_color", "is_coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal(monkeypatch, no_color, is_coloured):
    monkeypatch.setattr(sys, "stdout", Terminal())
    monkeypatch.setenv("NO_COLOR", no_color)
    report("x", finding(Span(1, 0, 1, 1)))

    assert ("\x1b[" in sys.stdout.getvalue()) is is_coloured


@pytest.mark.parametrize(
    ("stream", "total", "is_shown"), [(Terminal, 50, True), (Terminal, 2, False), (io.StringIO, 50, False)]
)
def test_a_progress_bar_is_for_many_files_on_a_terminal(monkeypatch, stream, total, is_shown):
    monkeypatch.setattr(sys, "stderr", stream())
    with ProgressBar(total, Language.ENGLISH) as bar:
        bar.advance()

    assert f"1/{total}" in sys.stderr.getvalue() if is_shown else sys.stderr.getvalue() == ""
