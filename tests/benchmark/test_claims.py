"""The check of claims: it accepts what is true of a program, and notices each kind of planted falsehood."""

import pytest

from bench.cli import main
from bench.reliability.claims import check_claims
from causeline import Document, Settings
from causeline.explain.catalogue import Catalogue

SETTINGS = Settings(stages={"syntax", "rules", "run", "cause"}, trial_seconds=0)
PASSED = 'def shout(text):\n    return text.upper()\n\nwords = ["a", "b"]\nshout(words)\n'
BRACES = "seen = {}\nseen.add(1)\n"
TYPED = "def ask():\n    return input()\n\nfor age in [ask()]:\n    print(age + 1)\n"
POWER = "gap = 0\nprint(gap ** -2)\n"
IN_A_CLASS = "class Ticket:\n    sold = 0\n    def report():\n        print(sold)\nTicket.report()\n"


def plant(monkeypatch, true, false):
    fill = Catalogue.fill

    def lie(self, template, *rest, **options):
        return fill(self, template.replace(true, false), *rest, **options)

    monkeypatch.setattr(Catalogue, "fill", lie)


@pytest.mark.parametrize("text", [PASSED, BRACES, TYPED, POWER])
def test_true_claims_are_confirmed_by_a_plain_run(text):
    claims = check_claims(Document(text), SETTINGS)

    assert {claim.is_true for claim in claims} == {True}
    assert "a value (crash)" in {claim.about for claim in claims}


@pytest.mark.parametrize(
    ("text", "true", "false", "about"),
    [
        (PASSED, "So the call on {cause_line}", "So the call on line 40", "a line that exists"),
        (PASSED, "is {kind} here", "is a tuple here", "a value (crash)"),
        (PASSED, "stored `{value}`", "stored `['a']`", "a value (after)"),
        (PASSED, "passed `{value}`", "passed `7`", "a value (call)"),
        (TYPED, "returned `{value}`", "returned `2`", "a value (return)"),
        (BRACES, "`{written}` on {cause_line}", "`{written}` on {effect_line}", "code on a line"),
        (POWER, "`{given}` is 0 here", "`-2` is 0 here", "a value (crash)"),
        (
            IN_A_CLASS,
            "`{name}` belongs",
            "Nothing in this program gives `{name}` a value",
            "a name that is never set",
        ),
    ],
)
def test_a_planted_falsehood_is_noticed(monkeypatch, text, true, false, about):
    plant(monkeypatch, true, false)

    assert [each.about for each in check_claims(Document(text), SETTINGS) if each.is_true is False] == [about]


def test_misquoted_code_is_noticed(monkeypatch):
    monkeypatch.setattr("causeline.stages.cause.crash_context.CrashContext.code", lambda *_: "other")

    assert "quoted code (use)" in [
        each.about for each in check_claims(Document(PASSED), SETTINGS) if not each.is_true
    ]


def test_the_command_fails_on_a_false_claim(tmp_path, write_jsonl, capsys, monkeypatch):
    write_jsonl(
        tmp_path / "pymeta-sample/dev.jsonl", {"id": "m", "code": POWER, "label": "OtherError", "weight": 1}
    )
    assert main(["claims", str(tmp_path), "--limit", "5"]) == 0

    plant(monkeypatch, "`{given}` is 0 here", "`-2` is 0 here")
    assert main(["claims", str(tmp_path)]) == 1
    assert "1 × divides-by-zero: a value (crash)" in capsys.readouterr().out
