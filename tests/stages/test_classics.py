from collections import Counter

import pytest

from causeline import Assignment, Certainty, CourseTest, Document, Label, Settings, Stage, diagnose
from causeline.config.course.policy import rules_that_can_be_off
from causeline.explain.catalogue import load_catalogue
from causeline.source.program import Program
from causeline.stages.run import observing
from causeline.stages.run.classics import classic_functions
from causeline.stages.run.classics.bank import exercises
from causeline.stages.run.classics.calling import Result
from causeline.stages.run.classics.fitting import fits_of
from causeline.stages.run.classics.naming import keys_of
from causeline.stages.run.classics.recognising import kind_of, recognised
from causeline.stages.run.classics.references import Loose

STAGES = {Stage.SYNTAX, Stage.RULES, Stage.RUN, Stage.CAUSE}
PRIME = """\
def is_prime(n):
    if n < 1:
        return False
    for divisor in range(2, n):
        if n % divisor == 0:
            return False
    return True
"""
each_exercise = pytest.mark.parametrize("exercise", exercises(), ids=lambda exercise: exercise.key)


def check(text, path=None, **settings):
    return diagnose(Document(text, path), Settings(**{"stages": STAGES, "trial_seconds": 30, **settings}))


def header(exercise, form):
    count = len(exercise.argument_lists(form)[0])
    return f"def {(exercise.names or exercise.loose_names)[0]}({', '.join(f'p{i}' for i in range(count))}):"


def plain(answer):
    return -1 if isinstance(answer, Loose) else answer


def test_every_exercise_has_a_key_and_a_title_of_its_own():
    titles = [
        key.rpartition(".")[2] for key in load_catalogue("en").terms if key.startswith("classic.exercise.")
    ]

    assert len(titles) >= 120
    assert sorted(titles) == sorted(exercise.key for exercise in exercises())


def test_a_sure_name_means_one_exercise_for_each_kind_of_argument():
    meanings = Counter(
        (key, *map(kind_of, exercise.argument_lists(exercise.forms[0])[0]))
        for exercise in exercises()
        for key in {keys_of(name)[0] for name in exercise.names}
    )

    assert [meaning for meaning, count in meanings.items() if count > 1] == []


@each_exercise
def test_every_convention_is_accepted_in_every_form(exercise):
    for form in exercise.forms:
        [(function, readings)] = recognised(Program.of(header(exercise, form) + " return p0")).items()
        reading = next(each for each in readings if (each.exercise, each.form) == (exercise, form))
        for channel, answer in exercise.conventions:
            values = list(map(plain, exercise.values(answer)))
            results = [
                Result(arguments=(each,) * 3) if channel == "leaves" else Result(each) for each in values
            ]

            assert any(not fit.misses for fit in fits_of(function, reading, results))


@each_exercise
def test_one_wrong_answer_is_caught_in_the_sandbox(exercise):
    form = exercise.forms[0]
    calls, right = exercise.argument_lists(form), list(map(plain, exercise.values(exercise.returns[0])))
    other = next((each for each in right if each != right[-1] and each), not right[-1])
    parameters = header(exercise, form).partition("(")[2].removesuffix("):")

    def rules(answers):
        table = dict(zip(map(repr, calls), answers, strict=True))
        text = f"{header(exercise, form)}\n    return {table}[repr(({parameters},))]\n"
        # Used, so that no rehearsal calls it with a guess that the table lacks.
        text += f"if not __name__:\n    {header(exercise, form)[4:].partition('(')[0]}\n"
        return [finding.rule for finding in check(text, stages={Stage.SYNTAX, Stage.RUN}).findings]

    assert rules(right) == []
    assert rules([*right[:-1], other]) == ["classic-exercise"]


@pytest.mark.parametrize(
    "name", ["sumOfDigits", "get_digit_sum", "sumdigits", "sum_digits_recursive", "sum_digits2"]
)
def test_names_are_matched_generally(name):
    assert classic_functions(Program.of(f"def {name}(n): return n")) == {name: ["sum-of-digits"]}


def test_trial_edits_find_the_cause_and_nothing_is_called_a_test():
    diagnosis = check(PRIME)
    [finding] = diagnosis.findings

    assert (finding.cause.line, finding.certainty, finding.is_cause_a_guess) == (2, Certainty.LIKELY, False)
    assert "test" not in " ".join(map(str, finding.explanation.story)).replace("test for primes", "")
    assert diagnosis.run.tests_total == 0


def test_a_function_that_fits_proves_nothing():
    diagnosis = check(PRIME.replace("n < 1", "n < 2"))

    assert (diagnosis.label, diagnosis.probability, diagnosis.run.tests_passed) == (Label.NO_ERROR, None, 0)


def test_a_call_that_never_ends_is_reported():
    text = """\
def binary_search(items, wanted):
    low, high = 0, len(items) - 1
    while low <= high:
        middle = (low + high) // 2
        if items[middle] == wanted:
            return middle
        if items[middle] < wanted:
            low = middle
        else:
            high = middle - 1
    return -1
print(binary_search([1, 2, 3], 2))
"""
    [finding] = check(text).findings

    assert finding.label is Label.LOGIC_ERROR
    assert "binary_search([4], 7)" in " ".join(map(str, finding.explanation.story))


def test_a_rule_about_the_function_becomes_one_finding_with_the_wrong_answer():
    text = """\
def sum_list(items):
    total = 0
    for item in items:
        total += item
        return total
"""
    [finding] = check(text).findings

    assert (finding.rule, finding.certainty) == ("return-in-loop", Certainty.LIKELY)
    assert "`sum_list([1, 2])` should be `3`" in " ".join(map(str, finding.explanation.story))
    assert [each.rule for each in check(PRIME + text.replace("sum_list", "shop")).findings] == [
        "return-in-loop",
        "classic-exercise",
    ]


def test_tests_of_the_course_or_the_student_come_first(tmp_path):
    assignment = Assignment(
        name="Primes", files=("*.py",), test=[CourseTest(call="is_prime(2)", returns="True")]
    )
    (tmp_path / "test_primes.py").write_text("import primes\ndef test():\n    assert primes.is_prime(2)\n")
    (tmp_path / "primes.py").write_text(PRIME)

    assert check(PRIME, assignment=assignment).findings == ()
    assert check(PRIME, tmp_path / "primes.py").findings == ()


def test_nothing_is_called_once_the_rule_is_off(monkeypatch):
    calls = []
    monkeypatch.setattr(observing, "classic_failures", lambda *arguments: calls.append(arguments))

    assert "classic-exercise" in rules_that_can_be_off()
    assert check(PRIME, rules_off=("classic-exercise",)).findings == ()
    assert calls == []


def test_a_function_that_follows_no_convention_is_held_to_the_usual_one_on_an_input_that_fits_none():
    text = "def sort(numbers):\n    i = 0\n    while i < len(numbers):\n        i = i + 1\n"
    finding = diagnose(Document(text), Settings(trial_seconds=0)).findings[0]

    assert "`sort([1, 3, 2])` should leave `numbers` as `[1, 2, 3]`" in finding.message
