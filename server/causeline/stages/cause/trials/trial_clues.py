"""The clues in what the trials on each line came to."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import exp, log, log1p

from causeline.core.clues import Clues
from causeline.source.patches import Mutation
from causeline.stages.cause.trials.answers import LONGEST, answer_of, answers_of, distance
from causeline.stages.cause.trials.edit_clues import SUSPICION
from causeline.stages.cause.trials.judging import Check, Improvement
from causeline.stages.cause.trials.search import Trial

BEST_SHARE, BEST_COUNT = "best: share of chance", "best: count"

# An edit's chance is counted in these, so that the logarithm of no chance at all is near 0.
_FAINT = 1e-4
_SCALE = 3  # brings that logarithm to about the size of the other clues


def clues_after_trials(
    failing: Check, suspicion: Mapping[int, float], trials: Sequence[Trial], promise: Mapping[Mutation, float]
) -> dict[int, Clues]:
    """Return each line's clues. `suspicion` and `promise` are the logarithms of probabilities."""
    expected = "\n".join(answers_of(failing.test, failing.before)[0])[:LONGEST]
    given = answer_of(failing.test, failing.before)
    gaps = {each: distance(expected, each or "") for each in {given, *(t.result.answer for t in trials)}}

    def effect(trial: Trial) -> str:
        answer = trial.result.answer
        if trial.result.verdict is not Improvement.NOTHING:
            return trial.result.verdict.value
        if answer == given:
            return "same"
        return "breaks" if answer is None else "closer" if gaps[answer] < gaps[given] / 2 else "other"

    groups: dict[int, dict[str, list[Trial]]] = defaultdict(lambda: defaultdict(list))
    totals: dict[str, float] = defaultdict(float)
    for trial in trials:
        groups[trial.change.line][name := effect(trial)].append(trial)
        totals[name] += exp(promise[trial.change])
    best = next((each.value for each in Improvement if each.value in totals), None)
    found: dict[int, Clues] = {line: {SUSPICION: each} for line, each in suspicion.items()}
    for line, by_effect in groups.items():
        clues, count = dict(found[line]), sum(map(len, by_effect.values()))
        for name, group in by_effect.items():
            chance = sum(exp(promise[each.change]) for each in group)
            clues[f"{name}: share of edits"] = len(group) / count
            if name in ("same", "breaks", "other"):
                continue
            # What holds for the best verdict in one program holds for another in the next.
            for label in (name, "best") if name == best else (name,):
                clues[label] = 1.0
                clues[f"{label}: chance"] = log1p(chance / _FAINT) / _SCALE
                clues[f"{label}: share of chance"] = chance / (totals[name] or 1)
                clues[f"{label}: count"] = log(len(group))
            clues[f"{name}: skips lines"] = all(each.skips_lines for each in group)
            clues[f"{name}: other tests"] = any(each.result.passed for each in group)
            clues[f"{name} by {group[0].change.kind}"] = 1.0
        clues["no edit changes the answer"] = by_effect.keys() <= {"same", "breaks"}
        found[line] = clues
    return found
