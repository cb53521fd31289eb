import string
import tomllib
from itertools import product

import pytest

from causeline import Depth, Document, Label, Language, Settings, Stage, diagnose
from causeline.core.mistake import Line
from causeline.core.spelling import near_word
from causeline.explain import explain
from causeline.explain.catalogue import load_catalogue, phrase
from causeline.explain.presentation import kind_title
from causeline.explain.voice import Voice
from causeline.pipeline import finished_analysis
from docs.generate_rules import MESSAGES
from test_programs import PROGRAMS, programs, split_expectations

CATALOGUE = load_catalogue("en")


def test_every_kind_of_error_has_a_meaning_and_a_suspicion():
    for label in list(Label)[1:]:
        assert CATALOGUE.terms[f"meaning.{label}"]
        assert CATALOGUE.message("model-suspicion", label).headline


def texts_in(table, prefix=""):
    """Each text by its full key, without what is only for the manual."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from texts_in(value, f"{prefix}{key}.")
        elif key not in ("about", "can_be_off") and not key.startswith("example"):
            yield prefix + key, " ".join(value) if isinstance(value, list) else value


def gaps_in(file):
    gaps = {}
    for key, text in texts_in(tomllib.loads(file.read_text(encoding="utf-8"))):
        # Each piece is filled on its own, so no gap may reach across a backtick.
        pieces = text.split("`")
        gaps[key] = {
            gap.lower()
            for piece in pieces
            for _, gap, _, _ in string.Formatter().parse(piece)
            if gap is not None
        }
        assert len(pieces) % 2 == 1, key
        assert all(gap.isidentifier() for gap in gaps[key]), key
    return gaps


@pytest.mark.parametrize("name", sorted({file.name for file in MESSAGES.glob("*/*.toml")}))
def test_every_language_has_the_same_keys_and_gaps(name):
    english, *others = (gaps_in(MESSAGES / language / name) for language in Language)

    assert all(other == english for other in others)


def test_no_two_files_define_the_same_rule_or_term():
    keys = [key for file in (MESSAGES / "en").glob("*.toml") for key in gaps_in(file)]

    assert [key for key in set(keys) if keys.count(key) > 1] == []


def test_every_message_has_a_question_and_a_fix():
    messages = CATALOGUE.messages.items()

    assert [key for key, message in messages if not (message.question and message.fix)] == []


def test_advice_serves_at_every_depth_unless_a_variant_has_its_own_texts():
    slip, lesson = (CATALOGUE.message("stray-backslash", variant) for variant in ("", "inside"))

    assert slip.question == slip.fix
    assert len({slip.fix, lesson.question, lesson.fix}) == 3


def test_the_rules_supply_the_facts_for_every_voice():
    path = PROGRAMS / "tables" / "program.py"
    mistakes = [
        mistake
        for block, settings in (program.values for program in programs())
        if Stage.RUN not in settings.stages
        for mistake in finished_analysis(Document(split_expectations(block)[0], path=path), settings)
        .conclusion()
        .mistakes
    ]

    assert mistakes
    for mistake, language, depth in product(mistakes, Language, Depth):
        assert explain(mistake, Voice(language, depth)).explanation.next_step
        assert all(isinstance(fact, Line) for name, fact in mistake.facts.items() if name.endswith("_line"))


def test_a_phrase_keeps_a_long_fact_whole_and_printable():
    assert "/a" * 200 + "\\x1b{x}" in phrase("trust.folder", "en", folder="/a" * 200 + "\x1b{x}")


def test_the_students_text_stays_text():
    words = CATALOGUE.fill(
        "See `{code}` and {name}.", {"code": "a`{x}\x1b[2J\n", "name": "[x](http://a) <b>"}
    )

    assert str(words) == "See `a`{x}\\x1b[2J\\n` and [x](http://a) <b>."
    assert words.markdown() == "See `` a`{x}\\x1b[2J\\n `` and \\[x\\]\\(http://a\\) \\<b\\>."


def test_the_message_names_a_cause_line_that_its_story_leaves_out():
    diagnosis = diagnose(Document("count = 0\nprint(1 / count)\n"), Settings(stages={Stage.RULES}))

    assert "The cause is on line 1." in diagnosis.findings[0].message


@pytest.mark.parametrize(
    ("word", "near"),
    [("totl", "total"), ("Total", "total"), ("toatl", "total"), ("N", "n"), ("m", None), ("table", None)],
)
def test_near_word(word, near):
    assert near_word(word, ["n", "total", "count"]) == near


def test_an_other_error_is_headed_with_pythons_own_name_for_it():
    [finding] = diagnose(Document("marks = []\nprint(1 / len(marks))\n")).findings
    assert (finding.label, kind_title(finding, Language.ENGLISH)) == ("OtherError", "ZeroDivisionError")
