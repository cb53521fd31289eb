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
from causeline.core.weighing import Weighing, led_by
from causeline.explain import render
from causeline.explain.voice import Voice
from causeline.pipeline import finished_analysis
from causeline.pipeline.decision import FileFacts, decide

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


def suspected(label):
    return candidate(Suspicion(), "model-suspicion", label, 3)


def guessed(index, line, exception="IndexError: no", doubt=Doubt.UNCONFIRMED, **run):
    return crash(index, line, exception, LIKELY, doubt=doubt, clues={"a clue": 1}, **run)


def weighed(*pairs, others=(), **facts):
    weighing = Weighing(pairs, 1 - sum(share for _, share in pairs), 0.9)
    decision = decide([*others, *(each for each, _ in pairs)], FileFacts(**facts), weighing)
    return [(each.label, each.effect.line, each.certainty) for each in decision.mistakes]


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
        ([crash(0, 2, doubt=Doubt.UNCONFIRMED), crash(1, 3)], [3]),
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


def test_a_doubted_crash_is_shown_only_when_the_model_believes_it():
    doubted = guessed(0, 2)

    assert weighed((doubted, 0.95)) == [(Label.INDEX_ERROR, 2, LIKELY)]
    assert weighed((doubted, 0.85)) == shown(doubted) == []


def test_a_steady_crash_is_shown_with_or_without_the_model():
    steady = guessed(0, 2, doubt=None)

    assert weighed((steady, 0.05)) == [(Label.INDEX_ERROR, 2, LIKELY)]
    assert shown(steady) == [("crash", 2, LIKELY)]


def test_two_mistakes_do_not_make_each_other_less_believed_and_the_likelier_gives_the_label():
    first, second = guessed(0, 2, function="f"), guessed(1, 5, "KeyError: 1", function="g")

    assert weighed((first, 0.43), (second, 0.55)) == [
        (Label.KEY_ERROR, 5, LIKELY),
        (Label.INDEX_ERROR, 2, LIKELY),
    ]


def test_of_two_crashes_in_one_function_the_likelier_is_shown():
    first, second = guessed(0, 2, function="f"), guessed(1, 3, "KeyError: 1", function="f")

    assert weighed((first, 0.43), (second, 0.55)) == [(Label.KEY_ERROR, 3, LIKELY)]


def test_proof_comes_before_what_the_model_believes():
    assert weighed((guessed(0, 2), 0.99), others=[crash(1, 5)]) == [
        (Label.TYPE_ERROR, 5, PROVEN),
        (Label.INDEX_ERROR, 2, LIKELY),
    ]


def test_the_model_promotes_a_possible_mistake_and_drops_no_rules():
    possible, sure = candidate(RuleMatch(), certainty=POSSIBLE), candidate(RuleMatch())

    assert weighed((possible, 0.95)) == weighed((sure, 0.01)) == [(Label.TYPE_ERROR, 1, LIKELY)]
    assert weighed((possible, 0.5)) == [(Label.TYPE_ERROR, 1, POSSIBLE)]


def test_a_crash_that_is_shown_comes_before_a_wrong_answer():
    logic = candidate(RuleMatch(), label=Label.LOGIC_ERROR)

    assert weighed((logic, 0.7), (guessed(0, 2, doubt=None), 0.2))[0][0] is Label.INDEX_ERROR


def test_the_rules_mistakes_keep_the_order_in_which_they_are_met():
    first = candidate(RuleMatch(moment=1), label=Label.NAME_ERROR)
    second = candidate(RuleMatch(moment=2), label=Label.INDEX_ERROR, line=2)

    assert weighed((first, 0.1), (second, 0.8))[0][0] is Label.NAME_ERROR


def test_a_suspicion_needs_nine_tenths_and_a_file_with_nothing_else_against_it():
    suspicion, rule = suspected(Label.VALUE_ERROR), candidate(RuleMatch())

    assert weighed((suspicion, 0.95)) == [(Label.VALUE_ERROR, 3, LIKELY)]
    assert weighed((suspicion, 0.85)) == weighed((suspicion, 0.95), was_tested=True) == []
    assert weighed((suspicion, 0.95), others=[rule]) == [(Label.TYPE_ERROR, 1, LIKELY)]
    assert weighed((suspicion, 0.95), others=[rule], rules_off={"some-rule"}) == []
    assert weighed((suspicion, 0.95), rules_off={"model-suspicion"}) == []


def test_a_line_that_a_rehearsal_got_past_is_not_suspected_of_a_type_error():
    assert weighed((suspected(Label.TYPE_ERROR), 0.99), finished_lines={3}) == []
    assert weighed((suspected(Label.TYPE_ERROR), 0.99), finished_lines={1})
    assert weighed((suspected(Label.INDEX_ERROR), 0.99), finished_lines={3})


def test_an_error_that_is_not_shown_shares_its_probability_with_the_label():
    given = {Label.NO_ERROR: 0.2, Label.INDEX_ERROR: 0.7, Label.LOGIC_ERROR: 0.1}
    shares = led_by(Label.NO_ERROR, given)

    assert max(shares, key=shares.get) is Label.NO_ERROR
    assert list(shares.values()) == pytest.approx([0.45, 0.45, 0.1], abs=1e-5)
    assert led_by(Label.INDEX_ERROR, given) == given


def test_a_conclusion_keeps_the_candidates_that_lost_with_their_evidence():
    conclusion = finished_analysis(Document("age = input()\nprint(age + 1)\n"), Settings()).conclusion()
    evidence = {type(each.evidence): each.evidence for each in conclusion.candidates}

    assert len(conclusion.mistakes) == 1
    assert {RuleMatch, FailedRun, Traced, Suspicion} <= set(evidence)
    assert evidence[FailedRun].line == 2


@pytest.mark.parametrize("depth", Depth)
@pytest.mark.parametrize("language", Language)
def test_one_conclusion_serves_every_depth_and_language(depth, language):
    document = Document("age = input()\nprint(age + 1)\n")
    conclusion = finished_analysis(document, Settings()).conclusion()

    assert render(conclusion, Voice(language, depth)) == diagnose(
        document, Settings(language=language, depth=depth)
    )
