"""Turns a rehearsal's tries into failures: one for each exception and line, with its fairest input."""

from collections.abc import Sequence

from causeline.core import Certainty, Label
from causeline.core.candidate import Doubt
from causeline.stages.run.classics.recognising import Reading
from causeline.stages.run.failure import Failure, label_of
from causeline.stages.run.rehearsal.blame import case_of
from causeline.stages.run.rehearsal.case import Fault, Guessed
from causeline.stages.run.rehearsal.clues import clues_of, clues_of_function
from causeline.stages.run.rehearsal.inputs import Callee
from causeline.stages.run.rehearsal.tries import Try

_CERTAINTIES = {Fault.PROGRAM: Certainty.PROVEN, Fault.ON_PURPOSE: Certainty.POSSIBLE}
_OFTEN = 3


def failures_among(
    fair: Sequence[Try],
    probes: Sequence[Try],
    guessed: Guessed,
    callee: Callee | None = None,
    readings: Sequence[Reading] = (),
) -> list[Failure]:
    """Return the failures of one program or function. A probe proves nothing, and is always in doubt."""
    tries, found = [*fair, *probes], dict[object, Failure]()
    steady = [each for each in fair if each.fault in _CERTAINTIES or _is_steady(each, fair)]
    # What is excused for a fair guess is excused for any.
    excused = {each.place for each in fair if each.fault is Fault.GUESS}
    others = (each for each in tries if each.fault is not Fault.GUESS and each.place not in excused)
    for each in (*steady, *sorted(others, key=lambda each: each.rank)):
        is_steady = any(each is other for other in steady)
        if is_steady and each.fault in _CERTAINTIES:
            if each.place not in found or found[each.place].clues:
                found[each.place] = Failure(each.run, _CERTAINTIES[each.fault])
        elif each.place not in found and (case := case_of(each.run, guessed)):
            clues = clues_of(case, each, tries) | {"steady": is_steady}
            clues |= clues_of_function(callee, readings, each) if callee else {}
            doubt = None if is_steady else Doubt.UNCONFIRMED
            found[each.place] = Failure(each.run, Certainty.LIKELY, doubt=doubt, clues=clues)
    return list(found.values())


def _is_steady(crashed: Try, fair: Sequence[Try]) -> bool:
    """The fixed rule: whether a crash stands without the model's word."""
    alike = sum(each.run.line == crashed.run.line and bool(each.place) for each in fair)
    is_enough = crashed.fault is Fault.IF_ALWAYS or (crashed.fault is Fault.IF_OFTEN and alike >= _OFTEN)
    return crashed.fault is Fault.LIKELY or (is_enough and not is_passed(crashed, fair))


def is_passed(crashed: Try, tries: Sequence[Try]) -> bool:
    """Whether a try got past the crash's line.

    A RecursionError takes two, as even a wrong recursion often ends next to its base case.
    """
    passes = sum(each.gets_past(crashed.run.line) for each in tries)
    return passes >= (2 if label_of(crashed.run) is Label.RECURSION_ERROR else 1)
