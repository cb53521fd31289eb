"""The clues in how a run fails, which are the same for every line and edit."""

import re

from causeline.sandbox import Ending
from causeline.stages.cause.trials.answers import LONGEST, answers_of, number_in
from causeline.stages.cause.trials.judging import Check
from causeline.stages.run.differences import first_difference


def symptom_of(failing: Check) -> str:
    """Return the name of the way in which a check fails."""
    outcome = failing.before
    if outcome.ending is not Ending.FINISHED and not outcome.failed_check:
        return "crash" if outcome.crash else "no end"
    expected, given = answers_of(failing.test, outcome)
    if given in ([], ["None"]):
        return "no answer"
    if len(expected) != len(given):
        return "too many lines" if len(given) > len(expected) else "too few lines"
    index = min(first_difference(expected, given), len(given) - 1)
    wanted, got = expected[index][:LONGEST], given[index][:LONGEST]
    if _form(wanted) != _form(got):
        return "wrong form"
    if (first := number_in(wanted)) is not None and (second := number_in(got)) is not None:
        return "off by one" if abs(first - second) == 1 else "wrong number"
    if wanted.isalpha():
        return "wrong word" if wanted in failing.job.source else "unknown word"
    return "wrong text"


def _form(line: str) -> str:
    return re.sub(r"[A-Za-z]+", "a", re.sub(r"-?\d+", "0", line))
