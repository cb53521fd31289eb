"""The tables of Python's messages, and the fallback for a crash that none of them fits."""

import os
import tomllib
from dataclasses import replace
from itertools import product
from pathlib import Path

import pytest

from causeline import Depth, Document, Language, Settings, Stage, diagnose
from causeline.explain import explain
from causeline.explain.catalogue import load_catalogue
from causeline.explain.voice import Voice
from causeline.sandbox.trace import Trace
from causeline.stages import cause
from causeline.stages.cause.builtins import blame_builtins
from causeline.stages.cause.patterns.table import entries
from projects import write
from pythons import other_python

CASES = tomllib.loads(Path(__file__).with_name("crash_patterns.toml").read_text(encoding="utf-8"))["case"]
BESIDE = {"data.txt": "a,b\n1,2\n", "empty.txt": "", "folder/inside.txt": ""}
STAGES = {Stage.SYNTAX, Stage.RULES, Stage.RUN, Stage.CAUSE}


@pytest.fixture
def crash(tmp_path, monkeypatch):
    """Runs a program, and returns its first finding and what the explainers were given."""

    def run(code, files=None, python=None):
        contexts = []
        monkeypatch.setattr(
            cause, "blame_builtins", lambda each: contexts.append(each) or blame_builtins(each)
        )
        write(tmp_path, BESIDE | (files or {}))
        level = "always" if "sqlite3" in code else "safe"
        settings = Settings(stages=STAGES, trial_seconds=0, run=level, python=python and other_python(python))
        diagnosis = diagnose(Document(code, tmp_path / "main.py"), settings)
        assert not diagnosis.notices
        return diagnosis.findings[0], contexts[0]

    return run


def untraced(context):
    return replace(context, trace=Trace(context.scopes, ()))


def key_of(mistake):
    return f"{mistake.rule}.{mistake.variant}".rstrip(".")


def words(mistake, language=Language.ENGLISH, depth=Depth.EXPLAIN):
    return explain(mistake, Voice(language, depth)).message


@pytest.mark.parametrize("case", CASES, ids=[case["message"] for case in CASES])
def test_a_crash_gets_its_message(case, crash):
    if case.get("posix") and os.name != "posix":
        pytest.skip("Windows raises another error")
    finding, context = crash(case["code"], case.get("files"), case.get("python"))
    mistake = blame_builtins(untraced(context) if case.get("untraced") else context)

    assert key_of(mistake) == case["message"]
    assert case["says"] in words(mistake)
    if not case.get("untraced"):
        assert case["says"] in finding.message
        assert finding.cause.line == case.get("cause", finding.effect.line)
    # With only the message, or only the statement, whatever is said must still fill its gaps.
    vaguest = replace(untraced(context), node=context.scopes.statement_of(context.node))
    others = filter(None, map(blame_builtins, (untraced(context), vaguest)))
    for each, language, depth in product((mistake, *others), Language, Depth):
        assert words(each, language, depth)


def test_every_entry_has_its_words_and_a_program():
    messages = {entry.message for entry in entries()}
    catalogue = {f"{rule}.{variant}".rstrip(".") for rule, variant in load_catalogue("en").messages}

    assert messages <= catalogue
    # test_library_errors.py has the programs for the data libraries.
    plain = {entry.message for entry in entries() if not entry.rank.startswith("data")}
    assert plain - {case["message"] for case in CASES} == {"file-misused.not-allowed"}


def test_a_refused_file_is_explained(crash):
    _, context = crash("open('missing.txt')")
    message = "[Errno 13] Permission denied: 'marks.xlsx'"
    refused = replace(context.crash, exception="PermissionError", message=message)

    assert "isn't allowed to use `'marks.xlsx'`" in words(blame_builtins(replace(context, crash=refused)))


@pytest.mark.parametrize(
    ("code", "wrong"),
    [
        ("raise ValueError('math domain error')", "has no answer"),
        ("print(round(1.5, 1.0))", "`1.5` is"),
        ("print('a b'.split(',', ' '))", "`','` is"),
        ("print('abc'[1, 2])", "no comma"),
        ("print(''.join(map(3, 'ab')))", "`''.join` is"),
        ("a = b = 'x'\nprint('%d %d' % (a, b))", "`'%d %d'` is text"),
        ("class Box:\n    def __len__(self):\n        print(1)\nlen(Box())", "`Box()` is None"),
        (
            "class Box:\n    @classmethod\n    def show(cls):\n        cls.n = cls.n\nBox.show()",
            "without brackets",
        ),
    ],
)
def test_a_message_that_only_looks_alike_is_not_used(code, wrong, crash):
    finding, context = crash(code)

    assert wrong not in finding.message
    assert wrong not in words(blame_builtins(untraced(context)) or context.plain)


def test_the_fallback_shows_the_values_of_the_call_that_failed(crash):
    finding, _ = crash(
        "import textwrap\n"
        "def wrap(text, width):\n"
        "    return textwrap.fill(wrap(text, width + 1) if width < 1 else text, width)\n"
        "wrap('ab', 0)\n"
    )

    assert finding.rule == "crash"
    for part in ("`ValueError`", "`invalid width 0 (must be > 0)`", "Here `width` is `0`."):
        assert part in finding.message
    assert "What does each value" not in finding.message


def test_the_students_own_error_is_shown_with_its_message_and_values(crash):
    finding, _ = crash(
        "def take(count, left):\n"
        "    if count > left:\n"
        "        raise ValueError(f'only {left} left')\n"
        "take(9, 2)\n"
    )

    assert (finding.rule, finding.cause.line) == ("uncaught-raise", 4)
    assert "`only 2 left`" in finding.message
    assert "Here `count` is `9`." in finding.message


def test_a_rule_outranks_a_general_entry(crash):
    finding, context = crash("class Oops:\n    pass\nraise Oops()")

    assert blame_builtins(context).is_general
    assert (finding.rule, finding.cause.line) == ("raise-non-exception", 1)


def test_a_crash_that_does_not_recur_is_still_explained(crash, monkeypatch):
    replay = cause.replay
    monkeypatch.setattr(cause, "replay", lambda s, f, m: None if f.is_repeatable else replay(s, f, m))
    finding, _ = crash("import math\nprint(math.sqrt(-1))")

    assert finding.rule == "out-of-range"
