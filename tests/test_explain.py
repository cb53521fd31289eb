import string

import pytest

from causeline import Document, Label, Settings, Stage, diagnose
from causeline.explain.catalogue import load_catalogue
from causeline.spelling import near_word

CATALOGUE = load_catalogue("en")


def test_every_kind_of_error_has_a_meaning_and_a_suspicion():
    for label in list(Label)[1:]:
        assert CATALOGUE.terms[f"meaning.{label}"]
        assert CATALOGUE.message("model-suspicion", label).headline


def test_every_text_has_balanced_backticks_and_named_gaps():
    for key, message in CATALOGUE.messages.items():
        for text in (message.headline, *message.story, message.question):
            assert text.count("`") % 2 == 0, key
            gaps = [gap for _, gap, _, _ in string.Formatter().parse(text) if gap is not None]
            assert all(gap.isidentifier() for gap in gaps), key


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
