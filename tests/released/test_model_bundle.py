"""A bundle of format 1 and marking 2 still loads, and is given the very words that it was trained on.

The tiny network's scores are a checksum of its input: the sum of each word's number times its position. Its
vocabulary is the words of these programs, so a word that is changed, added, dropped or moved changes them.
"""

import tomllib
from pathlib import Path

import pytest

from causeline import Document, Label, Settings, diagnose
from causeline.pipeline import finished_analysis

ANSWERS = tomllib.loads((Path(__file__).parent / "files" / "bundle-answers.toml").read_text())


@pytest.mark.parametrize("run", ["never", "safe"])
@pytest.mark.parametrize("name", ANSWERS)
def test_the_encoders_probabilities(name, run, files):
    case = ANSWERS[name]
    settings = Settings(run=run, model=files / "bundle", trial_seconds=0)
    analysis = finished_analysis(Document(case["text"]), settings)

    assert analysis.notices == []
    assert dict(analysis.opinion.prediction.probabilities) == pytest.approx(case["probabilities"], abs=1e-5)


def test_the_shipped_decider_goes_on_from_them(files):
    document = Document("print(input())\n")
    own, shipped = (diagnose(document, Settings(model=each)) for each in (files / "bundle", None))

    assert (own.label, own.notices) == (Label.NO_ERROR, ())
    assert sum(own.probabilities.values()) == pytest.approx(1)
    assert own.probabilities != pytest.approx(shipped.probabilities, abs=1e-3)


def test_the_option_that_names_a_bundle(files, check):
    text = ANSWERS["text"]["text"]
    found = check("age.py", text, "--run", "never", "--model", files / "bundle")
    expected = diagnose(Document(text), Settings(run="never", model=files / "bundle"))

    assert found["probabilities"] == pytest.approx(dict(expected.probabilities), abs=1e-4)
    assert (found["label"], len(found["probabilities"])) == ("TypeError", 14)
