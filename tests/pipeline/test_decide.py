from causeline import Certainty, Document, Label, Span
from causeline.core.mistake import Mistake
from causeline.stages.model.prediction import Prediction
from causeline.stages.model.weighing import weigh

DOCUMENT = Document("a\nb\nc\n")


def mistake(label, certainty=Certainty.LIKELY):
    place = Span(1, 0, 1, 1)
    return Mistake(rule="some-rule", label=label, certainty=certainty, cause=place, effect=place)


def opinion(label, probability):
    rest = (1 - probability) / (len(Label) - 1)
    return Prediction(dict.fromkeys(Label, rest) | {label: probability}, {}, {1: 0.2, 3: 0.8}, threshold=0.8)


def test_the_model_never_overrules_another_stage():
    found = [mistake(Label.NAME_ERROR), mistake(Label.INDEX_ERROR)]

    assert weigh(found, [], opinion(Label.INDEX_ERROR, 0.99), DOCUMENT) == found


def test_a_suspicion_needs_the_threshold_and_stands_on_the_likeliest_line():
    [suspicion] = weigh([], [], opinion(Label.VALUE_ERROR, 0.85), DOCUMENT)

    assert (suspicion.rule, suspicion.label, suspicion.cause.line) == (
        "model-suspicion",
        Label.VALUE_ERROR,
        3,
    )
    assert weigh([], [], opinion(Label.VALUE_ERROR, 0.75), DOCUMENT) == []


def test_what_only_the_task_could_tell_is_never_suspected():
    for label in (Label.LOGIC_ERROR, Label.RECURSION_ERROR, Label.KEY_ERROR, Label.EOF_ERROR):
        assert weigh([], [], opinion(label, 0.99), DOCUMENT) == []


def test_a_doubted_crash_is_shown_when_the_model_believes_it():
    doubt = mistake(Label.INDEX_ERROR, Certainty.POSSIBLE)
    [shown] = weigh([], [doubt], opinion(Label.INDEX_ERROR, 0.9), DOCUMENT)

    assert (shown.rule, shown.certainty) == ("some-rule", Certainty.LIKELY)


def test_a_line_that_a_rehearsal_got_past_is_not_suspected_of_a_type_error():
    assert weigh([], [], opinion(Label.TYPE_ERROR, 0.99), DOCUMENT, frozenset({3})) == []
    assert weigh([], [], opinion(Label.TYPE_ERROR, 0.99), DOCUMENT, frozenset({1}))
    assert weigh([], [], opinion(Label.INDEX_ERROR, 0.99), DOCUMENT, frozenset({3}))
