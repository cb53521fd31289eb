"""The decider's input: each thing that may be true of a file, as clues."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import log, log1p

from causeline.core import Label, RunStatus
from causeline.core.candidate import Candidate, Doubt, FailedRun, RuleMatch
from causeline.core.clues import Clues
from causeline.core.taxonomy import Category
from causeline.sandbox import Ending
from causeline.stages.model.features import Features
from causeline.stages.model.prediction import Prediction
from causeline.stages.run.observing import Observations

BARE = "no evidence"
"""The clue of an alternative that rests on the encoder alone."""
LOOKS_RIGHT = "looks right"
"""The clue of how much more the encoder takes the program for correct than for a wrong answer."""
UNCHECKED = "no error, with nothing run"
NO_CRASH = "no crash, at all"
_MOST_WITH_EVIDENCE = 24
_FLOOR = 1e-3


@dataclass(frozen=True)
class Findings:
    """What the stages before the model have to say of a file, with no place in it for the encoder yet."""

    candidates: Sequence[Candidate]
    clues: Sequence[Clues]
    of_file: Clues
    finished_lines: frozenset[int]


@dataclass(frozen=True)
class Alternatives:
    """The clues for "no error" come first, and then those for each candidate."""

    candidates: Sequence[Candidate]
    clues: Sequence[Clues]


def findings_in(
    candidates: Sequence[Candidate], fixed_label: Label, features: Features, observed: Observations
) -> Findings:
    """Return the rules' and the runs' candidates that the model may weigh, each with its own evidence.

    `fixed_label` is the one that the file gets without the model.
    """
    weighable = [each for each in candidates if _can_be_weighed(each)][:_MOST_WITH_EVIDENCE]
    words: dict[int, set[str]] = {}
    for row in features.rows:
        words.setdefault(row.line, set()).update(row.words[1:])
    finished = observed.finished_lines
    clues = []
    for each in weighable:
        line = each.mistake.effect.line
        facts = [*_of_candidate(each, weighable), *(f"word {word}" for word in words.get(line, ()))]
        facts += [f"{type(each.evidence).__name__} on a line that a run got past"] * (line in finished)
        facts += ["has the fixed rule's label"] * (each.mistake.label is fixed_label)
        clues.append({**dict.fromkeys(facts, 1.0), **(each.run.clues if each.run else {})})
    return Findings(weighable, clues, _of_file(features, observed), finished)


def alternatives_in(
    findings: Findings, suspected: Sequence[Candidate], prediction: Prediction
) -> Alternatives:
    """Return the alternatives for a file that compiles, with the encoder's reading among their clues."""
    suspected = [each for each in suspected if not each.mistake.label.is_compile_error]
    clues = [_without_evidence(Label.NO_ERROR, findings, prediction)]
    clues += [_without_evidence(each.mistake.label, findings, prediction) for each in suspected]
    for each, own in zip(findings.candidates, findings.clues, strict=True):
        label, places = each.mistake.label, (each.mistake.cause, each.mistake.effect)
        lines = sum(prediction.lines.get(line, 0.0) for line in {place.line for place in places})
        read = {"encoder: label": _scaled(prediction.probabilities[label]), "encoder: line": lines}
        read |= {"encoder: kind": prediction.kinds[label], "encoder: any error": _any_error(prediction)}
        clues.append({**own, **findings.of_file, **read, label_clue(label): 1.0})
    return Alternatives([*suspected, *findings.candidates], clues)


def label_clue(label: Label) -> str:
    return f"label {label}"


def _can_be_weighed(candidate: Candidate) -> bool:
    match candidate.evidence:
        case FailedRun(doubt=doubt):
            return doubt in (None, Doubt.UNCONFIRMED)
        case RuleMatch() as match:
            return not match.is_on_repaired_line and not match.needs_a_failure
    return False


def _of_candidate(candidate: Candidate, others: Sequence[Candidate]) -> Iterator[str]:
    mistake, run = candidate.mistake, candidate.run
    if not run:
        yield from (f"rule {mistake.certainty}", f"{mistake.certainty} {mistake.rule}")
        yield f"rule {mistake.certainty} {mistake.label}"
    elif run.clues:
        yield "crash to weigh"
    else:
        yield f"run {mistake.certainty} {mistake.rule}"
        yield "classic call" if run.classic_lines else "failed run"
    if run and run.crashes_skipped:
        yield "past a crash"
    for other in others:
        if other is not candidate and other.mistake.effect.line == mistake.effect.line:
            kind = "run" if other.run else f"{other.mistake.certainty} rule"
            yield f"{kind} {'agrees' if other.mistake.label is mistake.label else 'differs'}"


def _of_file(features: Features, observed: Observations) -> Clues:
    runs = [run for run in observed.runs if run.job.watch]
    if not runs or observed.status not in (RunStatus.RAN, RunStatus.NOT_WRITTEN):
        return {"not run": 1.0}
    lines = {row.line for row in features.rows}
    reached = observed.classic_lines.union(*(run.outcome.seen.lines for run in runs))
    endings = [run.outcome.ending for run in runs]
    return {
        "rehearsed": 1.0,
        "reads input": any(run.outcome.seen.typed for run in runs),
        "functions were called": any(run.job.call for run in runs),
        "an exercise was checked": bool(observed.classic_lines),
        "unwritten": observed.status is RunStatus.NOT_WRITTEN,
        "unreached": len(lines - reached) / max(len(lines), 1),
        "endless": sum(each not in (Ending.FINISHED, Ending.CRASHED) for each in endings) / len(runs),
        "length": log1p(len(lines)) / 3,
    }


def _without_evidence(label: Label, findings: Findings, prediction: Prediction) -> Clues:
    """What other candidates show is left out, so that each of them can also be weighed on its own."""
    shares, is_crash = prediction.probabilities, label.category is Category.EXPLICIT_ERROR
    share = shares[label] if is_crash else shares[Label.NO_ERROR] + shares[Label.LOGIC_ERROR]
    clues = {
        **findings.of_file,
        "encoder": _scaled(share),
        "encoder's share": share,
        "its line was passed": prediction.line in findings.finished_lines,
        "at all": 1.0,
    }
    groups = (label, "any crash") if is_crash else ("no crash",)
    named = {f"{group}, {name}": degree for group in groups for name, degree in clues.items()}
    if label is Label.NO_ERROR:
        named[UNCHECKED] = findings.of_file.get("not run", 0.0)
        named[LOOKS_RIGHT] = 5 * (_scaled(shares[label]) - _scaled(shares[Label.LOGIC_ERROR]))
    return {**named, BARE: 1.0, label_clue(label): 1.0}


def _scaled(probability: float) -> float:
    """Return the logarithm of a probability, scaled to lie between 0 and 1."""
    return 1 - log(probability + _FLOOR) / log(_FLOOR)


def _any_error(prediction: Prediction) -> float:
    return 1 - prediction.probabilities[Label.NO_ERROR]
