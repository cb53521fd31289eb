"""A bundle of format 1 and marking 2 still loads, and is given the very words that it was trained on.

The tiny network's scores are a checksum of its input: the sum of each word's number times its position. Its
vocabulary is the words of these programs, so a word that is changed, added, dropped or moved changes them.
"""

import tomllib
from pathlib import Path

import pytest

from causeline import Document, Settings, diagnose

ANSWERS = tomllib.loads((Path(__file__).parent / "files" / "bundle-answers.toml").read_text())


@pytest.mark.parametrize("name", ANSWERS)
def test_the_probabilities(name, files):
    case = ANSWERS[name]
    settings = Settings(run=case["run"], model=files / "bundle", trial_seconds=0)
    diagnosis = diagnose(Document(case["text"]), settings)

    assert diagnosis.notices == ()
    assert dict(diagnosis.probabilities) == pytest.approx(case["probabilities"], abs=1e-5)


def test_the_option_that_names_a_bundle(files, check):
    case = ANSWERS["text"]
    found = check("age.py", case["text"], "--run", case["run"], "--model", files / "bundle")

    assert found["probabilities"] == pytest.approx(case["probabilities"], abs=1e-4)
