import threading

import pytest

from causeline import CancelledError, Certainty, Document, Label, Settings, Span, Stage, analyse, diagnose
from causeline.pipeline import analysis
from causeline.stages.rules.checks import undefined_name

READING = Settings(stages={Stage.SYNTAX, Stage.RULES, Stage.MODEL})
AGE = Document('age = input("年龄😀: ")\r\nprint("😀", age + 1)\r\n')


def fail(*_):
    raise RuntimeError("boom")


def test_diagnoses_get_better():
    first, last = analyse(AGE, READING)

    assert (first.label, first.probability, first.stages) == (
        Label.TYPE_ERROR,
        None,
        (Stage.SYNTAX, Stage.RULES),
    )
    assert last.findings == first.findings
    assert last.probability == last.probabilities[Label.TYPE_ERROR] > 0.5
    assert last == diagnose(AGE, READING)


def test_places_count_code_points():
    [finding] = diagnose(AGE, READING).findings

    assert (finding.cause, finding.effect) == (Span(1, 6, 1, 20), Span(2, 11, 2, 18))


def test_proof_wins_and_comes_first():
    diagnosis = diagnose(Document("print(totl)\nif True\n    pass\n"), READING)

    assert (diagnosis.label, diagnosis.probability) == (Label.SYNTAX_ERROR, 1.0)
    assert [finding.label for finding in diagnosis.findings] == [Label.SYNTAX_ERROR, Label.NAME_ERROR]


def test_the_label_is_the_error_met_first():
    text = "def late():\n    return missing\n\nx = 1\nx == 2\nprint('a' + 1)\nlate()\n"
    findings = diagnose(Document(text), READING).findings

    assert [finding.label for finding in findings] == [Label.TYPE_ERROR, Label.NAME_ERROR, Label.LOGIC_ERROR]
    assert [call.line for call in findings[1].calls] == [7]


def test_a_possible_finding_sets_no_label():
    diagnosis = diagnose(Document("if False:\n    print(missing)\n"), READING)

    assert diagnosis.label is Label.NO_ERROR
    assert [finding.certainty for finding in diagnosis.findings] == [Certainty.POSSIBLE]


@pytest.mark.parametrize(
    ("function", "stage"), [("parse", "syntax"), ("apply_rules", "rules"), ("consult", "model")]
)
def test_the_other_stages_answer_when_one_crashes(monkeypatch, caplog, function, stage):
    monkeypatch.setattr(analysis, function, fail)
    diagnosis = diagnose(AGE, READING)

    assert set(diagnosis.stages) == READING.stages - {stage}
    assert bool(diagnosis.findings) or stage == "rules"
    assert f"{stage} stage failed" in diagnosis.notices[0]
    assert "boom" in caplog.text


def test_the_other_rules_answer_when_one_crashes(monkeypatch, caplog):
    monkeypatch.setattr(undefined_name, "check", fail)

    assert diagnose(AGE, READING).label is Label.TYPE_ERROR
    assert "undefined_name" in caplog.text


def test_cancelling():
    cancel = threading.Event()
    diagnoses = analyse(AGE, READING, cancel)
    next(diagnoses)
    cancel.set()

    assert list(diagnoses) == []
    with pytest.raises(CancelledError):
        diagnose(AGE, READING, cancel)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "\n\n",
        "# only a comment",
        "x = " + " + ".join(["1"] * 900),
        "for i in 'ab':\n"
        + "".join(" " * depth + "for i in 'ab':\n" for depth in range(1, 18))
        + " " * 18
        + "print(i)\n",
    ],
    ids=["empty", "blank", "comment", "long expression", "deep loops"],
)
def test_odd_but_correct_files(text):
    diagnosis = diagnose(Document(text), READING)

    assert (diagnosis.label, diagnosis.notices) == (Label.NO_ERROR, ())
