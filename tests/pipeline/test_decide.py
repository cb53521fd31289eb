from dataclasses import replace

import pytest

from causeline import Certainty, Depth, Document, Label, Language, Settings, Span, diagnose
from causeline.core.candidate import (
    Candidate,
    Doubt,
    FailedRun,
    FileName,
    Rejected,
    RuleMatch,
    Suspicion,
    Traced,
    TrialEdits,
    Violation,
)
from causeline.core.mistake import Mistake
from causeline.explain import render
from causeline.explain.voice import Voice
from causeline.pipeline import finished_analysis
from causeline.pipeline.decision import FileFacts, decide
from causeline.stages.model import suspicions
from causeline.stages.model.prediction import Prediction

DOCUMENT = Document("a\nb\nc\n")
POSSIBLE, LIKELY, PROVEN = Certainty.POSSIBLE, Certainty.LIKELY, Certainty.PROVEN


def candidate(evidence, rule="some-rule", label=Label.TYPE_ERROR, line=1, certainty=LIKELY, **more):
    place = Span(line, 0, line, 1)
    fields = {"cause": place, "effect": place, **more}
    return Candidate(Mistake(rule=rule, label=label, certainty=certainty, **fields), evidence)


def crash(index, line, exception="TypeError: no", certainty=PROVEN, **run):
    evidence = FailedRun(index=index, line=line, **{"function": "<module>", **run})
    label = Label.of_exception(exception.partition(":")[0])
    return candidate(evidence, "crash", label, line, certainty, exception=exception)


def wrong_answer(index):
    return candidate(
        FailedRun(index=index, is_wrong_answer=True), "wrong-answer", Label.LOGIC_ERROR, 9 + index
    )


def traced(failure, rule, cause, **evidence):
    mistake = replace(failure.mistake, rule=rule, cause=Span(cause, 0, cause, 1))
    return Candidate(mistake, Traced(failure.run, **evidence))


def suspected(label, probability):
    rest = (1 - probability) / (len(Label) - 1)
    prediction = Prediction(dict.fromkeys(Label, rest) | {label: probability}, {}, {1: 0.2, 3: 0.8}, 0.8)
    return suspicions(prediction, DOCUMENT, is_sole_stage=False)


def shown(*candidates, **facts):
    return [
        (each.rule, each.cause.line, each.certainty)
        for each in decide(candidates, FileFacts(**facts)).mistakes
    ]


def test_a_syntax_error_leads_and_a_possible_mistake_comes_last():
    decision = decide(
        [
            candidate(RuleMatch(), "unsure", certainty=POSSIBLE),
            candidate(RuleMatch(moment=1), "sure", line=2),
            candidate(Rejected(), "colon", Label.SYNTAX_ERROR, 3, PROVEN),
        ],
        FileFacts(),
    )

    assert [each.rule for each in decision.mistakes] == ["colon", "sure", "unsure"]
    assert (decision.label, decision.is_proven) == (Label.SYNTAX_ERROR, True)


def test_a_place_gets_its_most_specific_rule_and_a_repaired_line_none():
    general, specific = (
        candidate(RuleMatch(is_general=name == "general"), name) for name in ("general", "specific")
    )
    repaired = candidate(RuleMatch(is_on_repaired_line=True), line=2)

    assert shown(general, specific, repaired) == [("specific", 1, LIKELY)]


def test_a_crash_proves_the_rule_that_predicted_it_unless_a_trace_tells_more():
    rule, failure = candidate(RuleMatch(), "text-as-number", line=2), crash(0, 2)

    assert shown(rule, failure) == [("text-as-number", 2, PROVEN)]
    assert shown(rule, failure, traced(failure, "wrong-kind", 1)) == [("wrong-kind", 1, PROVEN)]


def test_a_rule_may_outrank_the_trace_and_other_rules_on_its_place():
    other, rule = (
        candidate(RuleMatch(), "other", line=2),
        candidate(RuleMatch(outranks_trace=True), "best", line=2),
    )
    failure = crash(0, 2)

    assert shown(other, rule, failure, traced(failure, "wrong-kind", 1)) == [("best", 2, PROVEN)]
    assert shown(rule, finished_lines={2}) == [("best", 2, LIKELY)]


def test_a_possible_mistake_does_not_hide_a_sure_one_on_its_line():
    unsure = candidate(RuleMatch(), "unsure", certainty=POSSIBLE)
    sure = candidate(RuleMatch(moment=1), "sure", Label.LOGIC_ERROR, effect=Span(1, 2, 1, 3))

    assert shown(unsure, sure) == [("sure", 1, LIKELY)]


def test_only_a_sure_rule_explains_a_wrong_answer():
    sure, unsure = (
        candidate(RuleMatch(), label=Label.LOGIC_ERROR, certainty=each) for each in (LIKELY, POSSIBLE)
    )

    assert shown(sure, wrong_answer(0)) == [("some-rule", 1, PROVEN)]
    assert shown(unsure, wrong_answer(0)) == [("wrong-answer", 9, LIKELY), ("some-rule", 1, POSSIBLE)]


def test_a_run_that_gets_past_makes_a_rule_merely_possible():
    rule = candidate(RuleMatch())

    assert shown(rule, finished_lines={1}) == shown(rule, has_passed_all=True) == [("some-rule", 1, POSSIBLE)]
    assert shown(rule, finished_lines={2}) == [("some-rule", 1, LIKELY)]


@pytest.mark.parametrize(
    ("failures", "lines"),
    [
        ([crash(0, 2), crash(1, 2), crash(2, 3)], [2, 3]),
        ([crash(0, 2, function="f"), crash(1, 3, function="f")], [2]),
        ([crash(0, 2, function="f"), crash(1, 3, function="f", crashes_skipped=1)], [2, 3]),
        ([crash(0, 2, "KeyError: 'a'"), crash(1, 3, "KeyError: 'a'"), crash(2, 4, "KeyError: 'b'")], [2, 4]),
        ([crash(0, 2, doubt=Doubt.INVALID_INPUT), crash(1, 3)], [3]),
        ([wrong_answer(0), wrong_answer(1)], [9]),
        ([wrong_answer(0), crash(1, 3)], [3]),
        ([wrong_answer(0), crash(1, 3, doubt=Doubt.HINDERED)], [9]),
        ([crash(index, index + 1) for index in range(8)], [1, 2, 3, 4, 5]),
    ],
)
def test_echoes_and_doubted_failures_are_not_shown(failures, lines):
    assert [line for _, line, _ in shown(*failures)] == lines


def test_failures_with_one_cause_or_that_a_repair_clears_are_one_mistake():
    failures = first, second, third = crash(0, 4), crash(1, 5), crash(2, 6)
    causes = traced(first, "a", 1), traced(second, "b", 1), traced(third, "c", 2, is_cleared=True)

    assert shown(*failures, *causes) == [("a", 1, PROVEN)]


def test_a_crash_stays_in_general_words_when_its_rule_is_off():
    rule, failure = candidate(RuleMatch(), "off", line=2), crash(0, 2)

    assert shown(rule, rules_off={"off"}) == []
    assert shown(rule, failure, traced(failure, "off", 1), rules_off={"off"}) == [("crash", 2, PROVEN)]


def test_trial_edits_revise_only_their_own_failure():
    first, second = crash(0, 4), crash(1, 5)
    edits = Candidate(traced(first, "crash", 2).mistake, TrialEdits(first.run))

    assert shown(first, second, edits) == [("crash", 2, PROVEN), ("crash", 5, PROVEN)]


def test_nothing_is_missing_from_an_unfinished_program_until_it_passes():
    missing = candidate(Violation(looks_unfinished=True))

    assert (shown(missing), shown(missing, has_passed_all=True)) == ([], [("some-rule", 1, LIKELY)])


def test_a_warning_about_the_files_name_gives_way_to_the_harm_done():
    warning = candidate(FileName(), certainty=POSSIBLE)

    assert shown(warning) == [("some-rule", 1, POSSIBLE)]
    assert shown(warning, candidate(RuleMatch(), line=2)) == [("some-rule", 2, LIKELY)]


def test_the_model_never_overrules_another_stage():
    found = [
        candidate(RuleMatch(), label=Label.NAME_ERROR),
        candidate(RuleMatch(), label=Label.INDEX_ERROR, line=2),
    ]
    suspicion = suspected(Label.INDEX_ERROR, 0.99)

    assert decide([*found, *suspicion], FileFacts()).winners == tuple(found)
    assert shown(*found, *suspicion, rules_off={"some-rule"}) == []
    assert shown(*suspicion, was_tested=True) == shown(*suspicion, compiles=False) == []


def test_a_crash_that_was_blamed_on_the_guess_is_not_suspected():
    suspicion = suspected(Label.TYPE_ERROR, 0.99)
    there, elsewhere = (crash(0, line, certainty=POSSIBLE, doubt=Doubt.INVALID_INPUT) for line in (3, 1))
    on_none = crash(0, 1, "TypeError: 'NoneType' object is not iterable", POSSIBLE, doubt=Doubt.INVALID_INPUT)

    assert shown(there, *suspicion) == shown(on_none, *suspicion) == []
    assert shown(elsewhere, *suspicion) == [("model-suspicion", 3, LIKELY)]


def test_a_suspicion_needs_the_threshold_and_stands_on_the_likeliest_line():
    [suspicion] = decide(suspected(Label.VALUE_ERROR, 0.85), FileFacts()).mistakes

    assert (suspicion.rule, suspicion.label, suspicion.cause.line) == (
        "model-suspicion",
        Label.VALUE_ERROR,
        3,
    )
    assert shown(*suspected(Label.VALUE_ERROR, 0.75)) == []


def test_what_only_the_task_could_tell_is_never_suspected():
    for label in (Label.LOGIC_ERROR, Label.RECURSION_ERROR, Label.KEY_ERROR, Label.EOF_ERROR):
        assert shown(*suspected(label, 0.99)) == []


def test_an_unconfirmed_crash_is_shown_when_the_model_believes_it():
    doubted = crash(0, 2, "IndexError: no", POSSIBLE, doubt=Doubt.UNCONFIRMED)

    assert shown(doubted, *suspected(Label.INDEX_ERROR, 0.9)) == [("crash", 2, LIKELY)]


def test_a_line_that_a_rehearsal_got_past_is_not_suspected_of_a_type_error():
    assert shown(*suspected(Label.TYPE_ERROR, 0.99), finished_lines={3}) == []
    assert shown(*suspected(Label.TYPE_ERROR, 0.99), finished_lines={1})
    assert shown(*suspected(Label.INDEX_ERROR, 0.99), finished_lines={3})


def test_a_conclusion_keeps_the_candidates_that_lost_with_their_evidence():
    conclusion = finished_analysis(Document("age = input()\nprint(age + 1)\n"), Settings()).conclusion()
    evidence = {type(each.evidence): each.evidence for each in conclusion.candidates}

    assert len(conclusion.mistakes) == 1
    assert {RuleMatch, FailedRun, Traced, Suspicion} <= set(evidence)
    assert evidence[FailedRun].runs_failing == evidence[FailedRun].runs_reaching > 0


@pytest.mark.parametrize("depth", Depth)
@pytest.mark.parametrize("language", Language)
def test_one_conclusion_serves_every_depth_and_language(depth, language):
    document = Document("age = input()\nprint(age + 1)\n")
    conclusion = finished_analysis(document, Settings()).conclusion()

    assert render(conclusion, Voice(language, depth)) == diagnose(
        document, Settings(language=language, depth=depth)
    )
