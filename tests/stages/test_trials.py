"""Trial edits, through the pipeline: which line is blamed, and how that is said."""

import threading
import time

import pytest

from causeline import Assignment, Document, Settings, Stage, analyse, diagnose
from causeline.core.cancel import CancelledError
from causeline.pipeline import analysis
from causeline.sandbox.runner import Runner
from causeline.sandbox.session import Session
from causeline.stages.cause.trials import Ranking, try_edits

STAGES = {Stage.SYNTAX, Stage.RULES, Stage.RUN, Stage.CAUSE}
SUM = "n = int(input())\ntotal = 0\nfor i in range(n):\n    total += i * i\nprint(total)\n"
SUM_TESTS = {"1": "1", "3": "14", "4": "30"}
UNMENDABLE = "n = int(input())\nsquare = n * n\nprint(square)\n"
UNMENDABLE_TESTS = {"2": "913", "3": "77"}


def settings_for(tests, **fields):
    """`tests` map input to output, or a call to its value."""
    listed = [
        {"call": given, "returns": wanted} if "(" in given else {"stdin": f"{given}\n", "stdout": wanted}
        for given, wanted in tests.items()
    ]
    assignment = Assignment(name="Task", files=["*.py"], tests=listed)
    # So large a budget that only the bound on jobs ends a search.
    return Settings(**{"assignment": assignment, "stages": STAGES, "trial_seconds": 120, **fields})


def first_finding(code, tests, **fields):
    diagnosis = diagnose(Document(code), settings_for(tests, **fields))
    assert diagnosis.notices == ()
    return diagnosis.findings[0]


@pytest.fixture
def untraced(monkeypatch):
    """Every crash is one that neither a rule nor tracing explains."""
    monkeypatch.setattr(analysis, "trace_causes", lambda session, failures, plain: list(plain))
    monkeypatch.setattr(analysis, "apply_rules", lambda parsed, flow: [])


@pytest.fixture
def jobs(monkeypatch):
    """The sources of all the jobs that were run, alone or in a batch."""
    sources, run, run_batch = [], Session.run, Runner.run_batch

    def noting(session, *like, **changes):
        result = run(session, *like, **changes)
        sources.append(result.job.source)
        return result

    def noting_batch(runner, batch, cancel=None):
        sources.extend(batch.sources)
        return run_batch(runner, batch, cancel)

    monkeypatch.setattr(Session, "run", noting)
    monkeypatch.setattr(Runner, "run_batch", noting_batch)
    return sources


@pytest.fixture(params=[1, 3])
def at_once(request, monkeypatch):
    """How many edits share a job."""
    monkeypatch.setattr("causeline.stages.cause.trials.search._SCREENED_AT_ONCE", request.param)
    return request.param


def rank_with(monkeypatch, ranking):
    monkeypatch.setattr(analysis, "try_edits", lambda *given, **_: try_edits(*given[:4], ranking))


@pytest.mark.parametrize(
    ("code", "tests", "cause", "effect", "fix"),
    [
        (SUM, SUM_TESTS, 3, 5, "`for i in range(n + 1):` on line 3"),
        (
            "age = int(input())\nif age > 18:\n    print('adult')\nelse:\n    print('child')\n",
            {"17": "child", "18": "adult", "30": "adult"},
            *(2, 5, "`if age >= 18:`"),
        ),
        (
            "a, b = map(int, input().split())\nresult = a + b / 2\nprint(result)\n",
            {"2 4": "3.0", "1 2": "1.5"},
            *(2, 3, "`result = (a + b) / 2`"),
        ),
        (
            "w, h = map(int, input().split())\narea = w * w\nprint(area)\n",
            {"2 3": "6", "4 5": "20"},
            *(2, 3, "h"),
        ),
        (
            "名字 = input()\n问候 = f'你好,{名字}！'\nprint(问候)\n",
            {"小明": "你好，小明！", "Li": "你好，Li！"},
            *(2, 3, "f'你好，{名字}！'"),
        ),
        ("def double(n):\n    print(n * 2)\n", {"double(2)": "4"}, 2, 2, "`return n * 2`"),
        (
            "total = 0\nfor word in input().split():\n    total += int(word)\n    print(total)\n",
            {"1 2 3": "6", "4": "4"},
            *(4, 4, "indenting line 4 less"),
        ),
        ("n = int(input())\nprint('n is', n)\nprint(n + 1)\n", {"1": "2"}, 2, 2, "removing line 2"),
        ("x = float(input())\nprint(x / 3)\n", {"1": "0.33", "6": "2.00"}, 2, 2, "'.2f'"),
    ],
)
@pytest.mark.parametrize("stages", [STAGES, {*STAGES, Stage.MODEL}], ids=["fixed rule", "model"])
def test_a_change_that_passes_the_tests_confirms_its_line(code, tests, cause, effect, fix, stages):
    finding = first_finding(code, tests, depth="fix", stages=stages)

    assert (finding.rule, finding.cause.line, finding.effect.line) == ("wrong-answer", cause, effect)
    assert f"A small change to line {cause} makes all the tests pass." in finding.message
    assert fix in str(finding.explanation.next_step)


def test_one_slip_on_two_lines_is_named_on_both():
    code = "if int(input()) % 2:\n    print('Odd')\nelse:\n    print('Even')\n"
    finding = first_finding(code, {"1": "ODD", "2": "EVEN"})

    assert finding.cause.line == 2
    assert "on each of lines 2, 4, makes all the tests pass" in finding.message


@pytest.mark.parametrize("depth", ["nudge", "explain"])
def test_the_change_stays_hidden_and_the_failing_test_is_still_shown(depth):
    finding = first_finding(SUM, SUM_TESTS, depth=depth)

    assert "line 3" in finding.message
    assert "Test 1 types `1`" in finding.message
    assert "+ 1" not in repr(finding)
    assert finding.edits == ()


def test_the_evidence_is_given_in_chinese():
    finding = first_finding(SUM, SUM_TESTS, language="zh-cn", depth="fix")

    assert "只要稍微改动第 3 行，就能通过全部测试。" in finding.message
    assert "改成 `for i in range(n + 1):`" in finding.message


def test_a_guess_is_worded_as_one():
    finding = first_finding(UNMENDABLE, UNMENDABLE_TESTS, depth="fix")

    assert finding.effect.line == 3
    assert "small change" not in finding.message
    assert "The cause is" not in finding.message


def test_passing_more_tests_is_only_a_hint():
    code = "n = int(input())\nbig = n > 10\nprint(big)\n"
    finding = first_finding(code, {"10": "True", "3": "False", "20": "True", "0": "?"}, depth="fix")

    assert "The cause may be on line 2: a small change there makes more tests pass" in finding.message
    assert ">=" not in finding.message


def test_a_models_scores_steer_the_guess(monkeypatch):
    rank_with(
        monkeypatch, Ranking({"lines": lambda lines: [9 * each["reading"] for each in lines]}, {2: 0.99})
    )
    finding = first_finding(UNMENDABLE, UNMENDABLE_TESTS)

    assert "The cause may be on line 2." in finding.message


def test_a_confirmed_line_wins_whatever_the_scorers_say(monkeypatch):
    rank_with(monkeypatch, Ranking({"causes": lambda lines: [-9 * ("passes" in each) for each in lines]}))

    code = "age = int(input())\nis_adult = age < 18\nprint(is_adult)\n"

    assert first_finding(code, {"17": "False", "19": "True", "-30": "False"}).cause.line == 2


def test_the_scorer_of_edits_says_which_is_tried_first(jobs, monkeypatch):
    rank_with(monkeypatch, Ranking({"edits": lambda edits: [9 * ("range-start" in each) for each in edits]}))
    finding = first_finding(SUM, SUM_TESTS, depth="fix")

    assert "range(1, n" in next(source for source in jobs if source != SUM)
    assert "`for i in range(1, n + 1):`" in finding.message


def test_the_fixed_rule_blames_the_line_that_only_failing_tests_run():
    code = "n = int(input())\nprice = 5\nif n > 9:\n    price = 4\nprint(n * price)\n"

    assert first_finding(code, {"1": "5", "2": "10", "10": "913", "20": "77"}).cause.line == 4


def test_a_slip_that_is_repeated_is_mended_in_one_edit():
    code = "a = int(input())\nb = int(input())\nprint(a / 7)\nprint(b / 5)\n"
    finding = first_finding(code, {"8\n11": "1\n2", "30\n4": "4\n0"})

    assert "on each of lines 3, 4, makes all the tests pass" in finding.message


def test_a_repeated_edit_blames_no_line_that_needs_no_change():
    code = "a, b = map(int, input().split())\nc = map(int, input().split())\nprint(a + b, sum(c), sum(c))\n"
    tests = {"1 2\n3 4": "3 7 7", "0 0\n1": "0 1 1"}
    finding = first_finding(code, tests, stages=STAGES - {Stage.RULES})

    assert "A small change to line 2 makes all the tests pass." in finding.message


def test_a_rule_keeps_its_words_when_a_trial_agrees():
    code = "def total(items):\n    t = 0\n    for x in items:\n        t += x\n        return t\n"
    finding = first_finding(code, {"total([1, 2])": "3", "total([5, 1, 1])": "7"})

    assert (finding.rule, finding.cause.line) == ("return-in-loop", 5)
    assert "A small change to line 5 makes all the tests pass." in finding.message


def test_a_rule_keeps_its_words_when_no_trial_helps():
    finding = first_finding("word = input()\nword.upper()\nprint(word)\n", {"a": "913", "b": "77"})

    assert (finding.rule, finding.cause.line) == ("discarded-result", 2)
    assert "small change" not in finding.message


def test_an_endless_run_claims_only_the_tests_that_were_run(untraced):
    code = "n = int(input())\nwhile n > 0:\n    print(n)\n    n += 1\n"
    finding = first_finding(code, {"2": "2\n1", "1": "1", "3": "3\n2\n1", "4": "never run"})

    assert (finding.rule, finding.cause.line) == ("endless-loop", 4)
    assert "A small change to line 4 makes this test pass." in finding.message


def test_a_crash_is_mended_without_tests(untraced):
    code = "items = [4, 5, 6]\ni = 0\nwhile i <= len(items):\n    print(items[i])\n    i += 1\n"
    finding = first_finding(code, {})

    assert (finding.cause.line, finding.effect.line) == (3, 4)
    assert "A small change to line 3 lets the program get past this error." in finding.message
    assert finding.exception.startswith("IndexError")


def test_skipping_the_failing_line_mends_nothing(untraced):
    finding = first_finding("n = 3\nif n > 2:\n    print({}['a'])\nprint('done')\n", {})

    assert finding.cause.line == 3
    assert "small change" not in finding.message


def test_a_crash_that_is_explained_from_another_line_is_left_alone(jobs):
    code = "age = input()\nprint(age + 1)\n"

    assert first_finding(code, {"1": "2"}).cause.line == 1
    assert not any("int(" in source.replace("print(", "") for source in jobs)


def test_the_first_diagnosis_of_a_wrong_answer_waits_for_no_trial(jobs):
    diagnoses = analyse(Document(SUM), settings_for(SUM_TESTS))
    shown = next(diagnosis for diagnosis in diagnoses if diagnosis.findings)

    assert set(jobs) == {SUM}
    assert [each.findings[0].cause.line for each in (shown, *diagnoses)] == [5, 3]


def test_the_jobs_are_bounded_and_keep_every_line_number(jobs, at_once, monkeypatch):
    monkeypatch.setattr("causeline.stages.cause.trials.judging._MOST_JOBS", 25)
    first_finding(UNMENDABLE, UNMENDABLE_TESTS)

    assert 20 <= sum(source != UNMENDABLE for source in jobs) / at_once <= 25
    assert {source.count("\n") for source in jobs} == {3}


def test_no_time_means_no_trial(jobs):
    assert first_finding(SUM, SUM_TESTS, trial_seconds=1e-9).cause.line == 5
    assert set(jobs) == {SUM}


def test_the_budget_is_of_work_so_a_slow_computer_tries_the_same_edits(jobs, monkeypatch):
    def tried(seconds):
        jobs.clear()
        return first_finding(UNMENDABLE, UNMENDABLE_TESTS, trial_seconds=seconds), list(jobs)

    quick, all_edits = tried(0.01), tried(2)[1]
    ask = Runner._ask
    monkeypatch.setattr(Runner, "_ask", lambda *given: time.sleep(0.02) or ask(*given))

    assert tried(0.01) == quick
    assert {UNMENDABLE} < set(quick[1]) < set(all_edits)


def test_cancelling_stops_the_search(jobs, at_once):
    class AtFirstTrial(threading.Event):
        def is_set(self):
            return any(source != UNMENDABLE for source in jobs)

    with pytest.raises(CancelledError):
        diagnose(Document(UNMENDABLE), settings_for(UNMENDABLE_TESTS), AtFirstTrial())
    assert sum(source != UNMENDABLE for source in jobs) == at_once


def test_a_function_that_the_failing_test_never_enters_is_not_blamed():
    code = "def twice(n):\n    return n\n\n\ndef show(n):\n    for i in range(n):\n        print(i * 2 + n)\n"
    settings = settings_for({"twice(2)": "913", "twice(3)": "77"})
    [attempt] = diagnose(Document(code), settings).findings
    assert attempt.cause.line <= 2


def crash_finding(text):
    settings = Settings(stages={"syntax", "run", "cause"}, trial_seconds=60)
    [finding] = diagnose(Document(f"import textwrap\n{text}"), settings).findings
    return finding


def test_a_crash_with_a_confirmed_cause_names_it_at_once():
    finding = crash_finding(
        "gap = 3\nwidth = gap // 4\nprint(textwrap.fill('a b', width=width), 5 // (gap - 4))\n"
    )

    assert (finding.rule, finding.cause.line, finding.is_cause_a_guess) == ("mended-crash", 3, False)
    assert "the cause is on line 3" in str(finding.explanation.headline)


def test_swapping_in_another_value_confirms_no_cause():
    finding = crash_finding(
        "usual = 20\nwidth = len('')\nprint(usual)\nprint(textwrap.TextWrapper(width).fill('a'))\n"
    )

    assert (finding.rule, finding.cause.line) == ("crash", 5)
    assert "small change" not in finding.message
