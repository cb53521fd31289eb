"""`decide`: the one place that says which candidates are one mistake, which are shown, and in what order.

Proof comes first. Then the model's weighing says which crashes in doubt are believed, and which mistake
gives the file its label. Without the model, only the crashes that the rehearsal has no doubt of stand.

It is pure: it runs nothing, reads no file, and changes no candidate.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import TypeVar

from causeline.core import Certainty, Label, Line, Mistake, Note, Span
from causeline.core.candidate import (
    Candidate,
    FailedRun,
    FileName,
    Rejected,
    RuleMatch,
    Suspicion,
    Traced,
    TrialEdits,
    Violation,
)
from causeline.core.mistake import CLASSIC_EXERCISE, FAILED_ASSERT
from causeline.core.weighing import Weighing

_Evidence = TypeVar("_Evidence")

_MOST_FAILED_RUNS = 5
_NAMING_WHAT_IS_MISSING = ("NameError", "AttributeError", "KeyError", "FileNotFoundError")
# Of these, the code tells more than a run: a name with no value fails whenever it is reached.
_READ_OFF_THE_CODE = (Label.NAME_ERROR, Label.UNBOUND_LOCAL_ERROR, Label.RECURSION_ERROR)


@dataclass(frozen=True, kw_only=True)
class FileFacts:
    """What is known of the whole file, and so belongs to no one candidate."""

    was_tested: bool = False
    has_passed_all: bool = False
    finished_lines: frozenset[int] = frozenset()
    """The lines that ran in a rehearsal that finished."""
    rules_off: Collection[str] = ()


@dataclass(frozen=True)
class Decision:
    """`winners` are the candidates to show: syntax errors, then the rest as the program would meet them."""

    winners: tuple[Candidate, ...]
    has_passed_all: bool

    @property
    def mistakes(self) -> tuple[Mistake, ...]:
        """The winners' mistakes, with the merely possible ones last."""
        return tuple(sorted((each.mistake for each in self.winners), key=lambda each: not each.is_error))

    @property
    def label(self) -> Label:
        return next((each.label for each in self.mistakes if each.is_error), Label.NO_ERROR)

    @property
    def is_proven(self) -> bool:
        certainties = (each.certainty is Certainty.PROVEN for each in self.mistakes if each.is_error)
        return next(certainties, self.has_passed_all)


def decide(candidates: Sequence[Candidate], facts: FileFacts, weighing: Weighing | None = None) -> Decision:
    """Choose among the candidates. A winner's mistake may combine several, or have another certainty."""
    by_rules = _one_for_each_place(candidates)
    rules_on = [
        (_with_certainty(each, Certainty.LIKELY) if _is_promoted(each, weighing) else each, match)
        for each, match in by_rules
        if each.mistake.rule not in facts.rules_off
    ]
    by_runs = _explained(candidates, standing_failures(candidates, weighing), facts.rules_off)
    settled = {line for _, traced in _having(Traced, candidates) for line in traced.settled_lines}
    found = _combined(rules_on, by_runs, settled, facts)
    if weighing:
        # What a rule that is off found counts too, or the model would bring it up again.
        is_explained = any(each.mistake.is_error for each in (*found, *(each for each, _ in by_rules)))
        suspected = [] if is_explained or facts.was_tested else _suspected(weighing, facts)
        found = _likeliest_first([*suspected, *found], weighing)
    by_trials = {edits.run: each for each, edits in _having(TrialEdits, candidates)}
    winners = [
        *(each for each, _ in _having(Rejected, candidates)),
        *(by_trials.get(each.run, each) if each.run else each for each in found),
        # No run can refute a violation. But nothing is missing from a program that is still being written.
        *(
            each
            for each, how in _having(Violation, candidates)
            if facts.has_passed_all or not how.looks_unfinished
        ),
    ]
    # A warning about the file's name gives way to a finding of the same rule, which shows the harm done.
    taken = {*facts.rules_off, *(each.mistake.rule for each in winners)}
    winners += [each for each, _ in _having(FileName, candidates) if each.mistake.rule not in taken]
    return Decision(tuple(winners), facts.has_passed_all)


def label_on_its_word(candidates: Sequence[Candidate], facts: FileFacts, weighing: Weighing) -> Label | None:
    """Return the file's label, if that would be another were the model to believe nothing."""
    label = decide(candidates, facts, weighing).label
    sceptical = replace(weighing, threshold=inf)
    return None if label is decide(candidates, facts, sceptical).label else label


def _having(kind: type[_Evidence], candidates: Sequence[Candidate]) -> Iterator[tuple[Candidate, _Evidence]]:
    return ((each, each.evidence) for each in candidates if isinstance(each.evidence, kind))


def _one_for_each_place(candidates: Sequence[Candidate]) -> list[tuple[Candidate, RuleMatch]]:
    """Keep one rule's candidate for each line and each cause: crashes first, in the order they are met."""
    most_specific: dict[Span, tuple[Candidate, RuleMatch]] = {}
    for pair in sorted(_having(RuleMatch, candidates), key=_precedence):
        most_specific.setdefault(pair[0].mistake.effect, pair)
    in_order = sorted(
        most_specific.values(), key=lambda pair: (pair[0].mistake.label is Label.LOGIC_ERROR, pair[1].moment)
    )
    kept, taken = set[Span](), set[int | Span]()
    # A merely possible mistake must not take the line of a sure one.
    for each, match in sorted(in_order, key=lambda pair: not pair[0].mistake.is_error):
        places: set[int | Span] = {each.mistake.effect.line, each.mistake.cause}
        if not match.is_on_repaired_line and taken.isdisjoint(places):
            kept.add(each.mistake.effect)
            taken |= places
    return [pair for pair in in_order if pair[0].mistake.effect in kept]


def _precedence(pair: tuple[Candidate, RuleMatch]) -> tuple[bool, ...]:
    """Return the key by which rules on one place are sorted: the surest and most specific comes first."""
    candidate, match = pair
    return not candidate.mistake.is_error, not match.outranks_trace, match.is_general


def _is_promoted(rule: Candidate, weighing: Weighing | None) -> bool:
    return bool(weighing and not rule.mistake.is_error and weighing.believes(rule))


def _stands(failure: Candidate, run: FailedRun, weighing: Weighing | None) -> bool:
    return not run.doubt or bool(weighing and run.clues and weighing.believes(failure))


def standing_failures(candidates: Sequence[Candidate], weighing: Weighing | None) -> list[Candidate]:
    """Return the failed runs that are proven or believed, and are not echoes of an earlier one."""
    failed = [(each, run) for each, run in _having(FailedRun, candidates) if _stands(each, run, weighing)]
    if weighing:
        unproven = [pair for pair in failed if pair[1].clues or pair[1].classic_lines]
        unproven.sort(key=lambda pair: (pair[1].crashes_skipped, -weighing.probability_of(pair[0])))
        failed = [*(pair for pair in failed if pair not in unproven), *unproven]
        failed.sort(key=lambda pair: pair[1].crashes_skipped)
    else:
        failed.sort(key=lambda pair: bool(pair[1].classic_lines))
    # A wrong answer is most often the echo of a crash in another test, or of the first wrong answer.
    standing = [pair for pair in failed if pair[1].classic_lines or not pair[1].is_wrong_answer]
    if not any(each.mistake.is_error for each, _ in standing):
        standing[:0] = [pair for pair in failed if pair not in standing][:1]
    kept: list[tuple[Candidate, FailedRun]] = []
    for pair in standing:
        if not any(_is_echo(pair, earlier) for earlier in kept):
            kept.append(pair)
    return [each for each, _ in kept[:_MOST_FAILED_RUNS]]


def _is_echo(later: tuple[Candidate, FailedRun], earlier: tuple[Candidate, FailedRun]) -> bool:
    """Whether a failure repeats an earlier one: it misses the same thing, or is in its line or function."""
    (candidate, run), (other, other_run) = later, earlier
    exception = candidate.mistake.exception or ""
    if exception.partition(":")[0] in _NAMING_WHAT_IS_MISSING and exception == other.mistake.exception:
        return True
    if run.line in other_run.classic_lines or other_run.line in run.classic_lines:
        return True
    is_same_code = run.crashes_skipped == other_run.crashes_skipped
    if run.line is None:
        return False
    return run.line == other_run.line or (is_same_code and run.function == other_run.function != "<module>")


def _explained(
    candidates: Sequence[Candidate], failures: list[Candidate], rules_off: Collection[str]
) -> list[Candidate]:
    """Put the cause stage's explanations, one for each cause, in the place of the plain failures."""
    by_cause: dict[object, Candidate] = {}
    for each, traced in _having(Traced, candidates):
        # One unknown name is one mistake, however many lines use it.
        name = each.mistake.exception if each.mistake.label is Label.NAME_ERROR else None
        if not traced.is_cleared:
            by_cause.setdefault(name or each.mistake.cause.line, each)
    # Where the explaining rule is off, a failure that really happened is still shown, in general words.
    plain = {each.mistake.effect.line: each for each in reversed(failures)}
    shown = (
        plain.get(each.mistake.effect.line) if each.mistake.rule in rules_off else each
        for each in by_cause.values()
    )
    return list(filter(None, shown)) if by_cause else failures


def _combined(
    by_rules: Sequence[tuple[Candidate, RuleMatch]],
    by_runs: Sequence[Candidate],
    settled: Collection[int],
    facts: FileFacts,
) -> list[Candidate]:
    """Return the runs' failures and then the rules' mistakes. A failure that a rule predicted takes it in."""
    unconfirmed, seen = list(by_rules), []
    for each in by_runs:
        if rule := next((pair for pair in unconfirmed if _predicts(pair[0].mistake, pair[1], each)), None):
            unconfirmed.remove(rule)
        seen.append(replace(each, mistake=_confirmed(rule[0].mistake, rule[1], each)) if rule else each)
    crashes = [each.mistake for each in seen if each.mistake.exception]
    lines = {place.line for crash in crashes for place in (crash.cause, crash.effect)}
    predicted = [
        _with_certainty(each, Certainty.POSSIBLE) if _is_refuted(each.mistake, match, facts) else each
        for each, match in unconfirmed
        if each.mistake.effect.line not in lines and not match.needs_a_failure
        # A crash that went away with an earlier one's repair was only its echo.
        if not (match.follows_data and each.mistake.effect.line in settled)
    ]
    # That a function is a classic exercise is only a guess, so an error that a rule has found comes first.
    unexplained = [each for each in seen if each.mistake.rule == CLASSIC_EXERCISE]
    found = [each for each in seen if each not in unexplained] + predicted + unexplained
    first = crashes[0] if crashes else None
    return [c for c in found if not first or c.mistake is first or not _follows_from(c.mistake, first)]


def _follows_from(later: Mistake, crash: Mistake) -> bool:
    """Whether mending a crash mends another mistake: they share a cause, or it brings the missing name."""
    is_same_cause = later.cause.line == crash.cause.line != crash.effect.line
    meant = [crash.facts[key] for key in ("near", "near_name") if key in crash.facts]
    return is_same_cause or (later.label is Label.NAME_ERROR and later.facts.get("name") in meant)


def _predicts(rule: Mistake, match: RuleMatch, failure: Candidate) -> bool:
    seen = failure.mistake
    if seen.rule == FAILED_ASSERT and rule.label is Label.LOGIC_ERROR:
        tested = failure.run.tested_lines if failure.run else ()
        is_about_it = rule.cause.line in tested and rule.effect.line != seen.effect.line
        return rule.is_error and is_about_it and seen.is_cause_a_guess and not match.predicts_endless_run
    if rule.label is not seen.label:
        return False
    if rule.label is Label.LOGIC_ERROR:
        lines = failure.run and (failure.run.classic_lines or failure.run.tested_lines)
        # Any logic rule could explain a wrong answer, so it must be sure, and about the function that failed.
        if not rule.is_error or (lines and lines.isdisjoint((rule.cause.line, rule.effect.line))):
            return False
        return match.predicts_endless_run == bool(failure.run and failure.run.is_endless)
    if match.undefined_name:
        return f"'{match.undefined_name}'" in (seen.exception or "")
    return rule.label is Label.RECURSION_ERROR or seen.effect.line in (rule.effect.line, rule.cause.line)


def _confirmed(rule: Mistake, match: RuleMatch, failure: Candidate) -> Mistake:
    """Return the better explanation of the two, as proven. A traced value tells more than most rules can."""
    seen = failure.mistake
    # A classic exercise's answer is wrong only if the function is meant to be that exercise.
    certainty = seen.certainty if seen.rule == CLASSIC_EXERCISE else Certainty.PROVEN
    if seen.rule == FAILED_ASSERT:
        check = Note("check.on-line", {"line": Line(seen.effect.line), "code": seen.facts["test"]})
        notes = (*seen.notes, check, Note("check.values", {"values": seen.facts["tried"]}))
        return replace(rule, label=seen.label, certainty=certainty, notes=notes, exception=seen.exception)
    knows_more = (
        match.follows_data and seen.cause.line == seen.effect.line == rule.effect.line != rule.cause.line
    )
    if seen.exception and seen.is_explained and not _is_about_the_code(rule, match) and not knows_more:
        return replace(seen, certainty=Certainty.PROVEN)
    return replace(
        rule,
        certainty=certainty,
        notes=seen.notes,
        calls=seen.calls or rule.calls,
        exception=seen.exception,
        hint=seen.hint,
    )


def _is_about_the_code(rule: Mistake, match: RuleMatch) -> bool:
    """Whether a rule's mistake holds whatever the values, so that a run can neither explain nor clear it."""
    return match.outranks_trace or rule.label in _READ_OFF_THE_CODE


def _is_refuted(rule: Mistake, match: RuleMatch, facts: FileFacts) -> bool:
    would_have_crashed = rule.label is not Label.LOGIC_ERROR and not _is_about_the_code(rule, match)
    return facts.has_passed_all or (would_have_crashed and rule.effect.line in facts.finished_lines)


def _suspected(weighing: Weighing, facts: FileFacts) -> list[Candidate]:
    """Return the suspicion of the most probable label, if the model is sure enough of it."""
    best, probability = max(weighing.weighed, key=lambda pair: pair[1])
    is_shown = isinstance(best.evidence, Suspicion) and best.mistake.rule not in facts.rules_off
    # A rehearsal got past the line, so there are values of the right type for it.
    is_cleared = best.mistake.label is Label.TYPE_ERROR and best.mistake.effect.line in facts.finished_lines
    return (
        [best]
        if is_shown and not is_cleared and probability > weighing.no_error and weighing.believes(best)
        else []
    )


def _likeliest_first(found: list[Candidate], weighing: Weighing) -> list[Candidate]:
    """Put a mistake with the most probable label first, unless one is proven."""
    errors, shares = [each for each in found if each.mistake.is_error], weighing.probabilities
    if not errors or errors[0].mistake.certainty is Certainty.PROVEN:
        return found
    # A program that crashes gets no chance to give a wrong answer.
    errors = [each for each in errors if each.mistake.label is not Label.LOGIC_ERROR] or errors
    # Of the rules' mistakes, the program meets them in the order that they are in.
    by_rules = [each for each in errors if not each.run]
    first = max(
        (each for each in errors if each not in by_rules[1:]), key=lambda each: shares[each.mistake.label]
    )
    return [first, *(each for each in found if each is not first)]


def _with_certainty(candidate: Candidate, certainty: Certainty) -> Candidate:
    return replace(candidate, mistake=replace(candidate.mistake, certainty=certainty))
