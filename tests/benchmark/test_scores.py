"""Each measure against a value worked out from its definition."""

from pytest import approx

from bench.benchmark import Case, Prediction
from bench.datasets import pymeta, pymeta_sample, students
from causeline import Label


def outcome(gold, predicted, reported=(), **case):
    prediction = Prediction(label=Label(predicted), reported=tuple(map(Label, reported)))
    return Case(id="", code="", gold=gold, **case), prediction


def test_the_three_levels_and_overprediction():
    scores = pymeta.score_labels(
        [
            outcome("NoError", "NoError"),
            outcome("NoError", "NoError"),
            outcome("NoError", "LogicError"),
            outcome("LogicError", "LogicError"),
            outcome("NameError", "LogicError"),
            outcome("KeyError", "IndexError"),
        ]
    )
    # F1 is 4/5 for NoError, 1/2 for LogicError, 2/3 for an explicit error and 6/7 for any error.
    assert scores.headline == approx(
        {
            "macro F1": (80 + 50) / 14,
            "weighted F1": (3 * 80 + 50) / 6,
            "accuracy": 50,
            "overprediction": (100 / 3 + 100 + 0) / 3,
        }
    )
    levels = scores.tables["level"]
    assert levels["three-class"]["accuracy"] == approx(400 / 6)
    assert levels["three-class"]["macro F1"] == approx((80 + 50 + 200 / 3) / 3)
    assert levels["binary"]["accuracy"] == approx(500 / 6)
    assert levels["binary"]["macro F1"] == approx((80 + 600 / 7) / 2)
    assert scores.tables["class"]["LogicError"] == approx(
        {"precision": 100 / 3, "recall": 100, "F1": 50, "programs": 1, "predicted": 3}
    )
    assert [row[:2] for row in scores.confusion.counts[:2]] == [[2, 1], [0, 1]]


def test_sets_of_errors():
    logic, name, key = Label.LOGIC_ERROR, Label.NAME_ERROR, Label.KEY_ERROR
    scores = pymeta.score_sets(
        [
            outcome("", name, [name, logic], gold_set=(logic, name)),
            outcome("", name, [name], gold_set=(logic, name)),
            outcome("", "NoError", [], gold_set=(key,)),
        ]
    )
    assert scores.headline == approx(
        {
            "exact set": 100 / 3,
            "sample F1": (100 + 200 / 3 + 0) / 3,
            "micro F1": 75,
            "macro F1": (200 / 3 + 100) / 13,
            "contains": 100 / 3,
            "mean set size": 1,
        }
    )


def test_the_sample_weighs_f1_and_reads_logic_errors_as_no_crash():
    scores = pymeta_sample.score(
        [
            outcome("NoCrash", "NoError", weight=6),
            outcome("NoCrash", "LogicError", weight=6),
            outcome("NoCrash", "NameError", weight=6),
            outcome("SyntaxError", "SyntaxError", weight=6),
            outcome("NameError", "NameError"),
            outcome("OtherError", "LogicError"),
        ]
    )
    assert scores.headline == approx(
        {"macro F1": (2400 / 31 + 100 + 200 / 8) / 13, "crashes named right": 50, "false alarms": 100 / 3}
    )


def test_students_are_averaged_over_their_own_labels_and_by_source():
    scores = students.score(
        [
            outcome("NoError", "NoError", source="a"),
            outcome("NoError", "NoError", ["NameError"], source="a"),
            outcome("NoError", "LogicError", source="b"),
            outcome("TypeError", "TypeError", ["TypeError"], source="c"),
        ]
    )
    assert scores.headline["macro F1"] == approx((80 + 100) / 2)
    assert scores.headline["macro F1 of all 14"] == approx((80 + 100) / 14)
    assert scores.headline["correct accused"] == approx(200 / 3)
    assert {name: row["correct accused"] for name, row in scores.tables["source"].items()} == {
        "a": 50,
        "b": 100,
        "c": None,
    }
    assert [row["labels agree"] for row in scores.tables["source"].values()] == [100, 0, 100]
    assert sum(map(sum, scores.confusion.counts)) == 4


def test_students_crashes_are_scored_against_one_class_for_no_crash():
    scores = students.score(
        [
            outcome("NoError", "NoError", ["NameError"]),
            outcome("NoError", "LogicError"),
            outcome("NoError", "KeyError"),
            outcome("LogicError", "NoError"),
            outcome("TypeError", "TypeError"),
            outcome("TypeError", "LogicError"),
            outcome("SyntaxError", "TypeError"),
        ]
    )
    # F1 is 3/4 for NoCrash and 2/3 for TypeError. KeyError is not in the gold data, so it is no class.
    assert scores.headline["crash macro F1"] == approx((75 + 200 / 3) / 2)
    assert scores.headline["correct given a crash"] == approx(100 / 3)


def test_the_crash_measures_are_undefined_if_nothing_compiles():
    headline = students.score([outcome("SyntaxError", "SyntaxError")]).headline
    assert (headline["crash macro F1"], headline["correct given a crash"]) == (None, None)


def test_the_cause_line_is_scored_over_wrong_answers_that_have_one():
    def blamed(gold, line, cause_lines, source):
        case = Case(id="", code="", gold=gold, cause_lines=cause_lines, source=source)
        return case, Prediction(label=Label(gold), cause_line=line)

    scores = students.score(
        [
            blamed("LogicError", 4, (2, 4), "a"),
            blamed("LogicError", 3, (2, 4), "a"),
            blamed("LogicError", None, (1,), "b"),
            blamed("LogicError", 1, (), "c"),
            blamed("TypeError", 1, (1,), "c"),
        ]
    )
    assert scores.headline["cause line right"] == approx(100 / 3)
    rows = scores.tables["source"].values()
    assert [row["cause line right"] for row in rows] == [50, 0, None]


def test_a_wrong_answer_is_noticed_by_any_error_label_in_the_bank_or_outside_it():
    def outcome(code, gold, label):
        return Case(id="", code=code, gold=gold, source="a"), Prediction(label=Label(label))

    prime = "def is_prime(n):\n    return n % 2 == 1\n"
    scores = students.score(
        [
            outcome(prime, "LogicError", "LogicError"),
            outcome("print(1)", "LogicError", "TypeError"),
            outcome("print(1)", "LogicError", "NoError"),
            outcome(prime, "TypeError", "NoError"),
        ]
    )

    assert scores.tables["wrong answers"] == {
        "all": {"programs": 3, "noticed": approx(200 / 3)},
        "a": {"programs": 3, "noticed": approx(200 / 3)},
        "a, in the bank": {"programs": 1, "noticed": 100},
        "a, outside the bank": {"programs": 2, "noticed": 50},
    }
