"""Needs the `train` extra, and is skipped without it."""

import json
from dataclasses import replace

import numpy as np
import pytest

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from causeline import Document, Label, Settings, Stage, diagnose  # noqa: E402
from causeline.pipeline import finished_analysis  # noqa: E402
from causeline.stages.model.bundle import shipped_folder  # noqa: E402
from causeline.stages.model.classifier import load_classifier, softmax  # noqa: E402
from causeline.stages.model.features import windows  # noqa: E402
from causeline.stages.model.scorer import Scorer  # noqa: E402
from models.recipe import training  # noqa: E402
from models.recipe.calibration import calibrate  # noqa: E402
from models.recipe.plan import Plan  # noqa: E402
from models.recipe.restoring import restore_network  # noqa: E402
from models.recipe.retrain import retrain  # noqa: E402
from models.recipe.scorers import Choice, Network, Schedule, fit  # noqa: E402


@pytest.fixture
def plan(tmp_path, monkeypatch):
    monkeypatch.setattr("models.recipe.samples.load_exercises", list)
    monkeypatch.setattr(
        "models.recipe.decider._SCHEDULE", Schedule(members=1, steps=150, batch=32, rate=0.02)
    )
    encoder = tmp_path / "encoder"
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "call", "variable", "undefined"]
    config = transformers.BertConfig(
        vocab_size=len(words),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=32,
    )
    transformers.BertModel(config).save_pretrained(encoder)
    (encoder / "vocab.txt").write_text("\n".join(words))
    transformers.BertTokenizerFast(str(encoder / "vocab.txt")).save_pretrained(encoder)
    for split, first in (("train", 0), ("dev", 100)):
        folder = tmp_path / "corpus" / split
        folder.mkdir(parents=True)
        (folder / "problems.jsonl").write_text(json.dumps({"id": "p", "source": "ours", "tests": []}))
        rows = [
            {
                "id": f"{name}{n}",
                "problem": "p",
                "source": "ours",
                "code": f"x = {n}\nprint({name})",
                "label": label,
            }
            for n in range(first, first + 60)
            for name, label in (("x", "NoError"), ("y", "NameError"))
        ]
        (folder / "submissions.jsonl").write_text("\n".join(map(json.dumps, rows)))
    folders = {name: tmp_path / name for name in ("corpus", "out", "work")}
    return Plan(**folders, encoder=str(encoder), layers=1, mutants=0, epochs=30)


def test_a_tiny_model_is_trained_exported_and_loaded_and_a_second_run_resumes(plan, monkeypatch):
    monkeypatch.setattr(training, "_PEAK_RATE", 3e-3)
    retrain(plan)
    files = {path.name: path.read_bytes() for path in plan.out.iterdir()}

    for folder in (plan.out, plan.work / "fp32"):
        settings = Settings(model=folder, stages={Stage.MODEL})
        assert diagnose(Document("a = 7\nprint(b)"), settings).label is Label.NAME_ERROR
        assert diagnose(Document("a = 7\nprint(a)"), settings).label is Label.NO_ERROR
        whole = diagnose(Document("a = 7\nprint(a)"), Settings(model=folder))
        assert (whole.label, whole.notices, whole.probability > 0.5) == (Label.NO_ERROR, (), True)

    monkeypatch.setattr(training, "_loss", None)
    retrain(plan)
    assert {path.name: path.read_bytes() for path in plan.out.iterdir()} == files


def test_the_shipped_network_is_restored_for_training():
    network, tokenizer = restore_network(shipped_folder())
    marked = finished_analysis(Document("a = 7\nprint(b)"), Settings(stages={Stage.SYNTAX})).features()
    [window] = windows(marked, 64)
    scores = network.eval()(torch.tensor([tokenizer.encode(window.words, is_pretokenized=True).ids])).logits

    expected = load_classifier(shipped_folder()).read(marked).labels
    assert scores[0, 0, : len(Label)].tolist() == pytest.approx(expected, abs=0.5)


def test_a_course_finetunes_the_shipped_model_on_its_own_labels(plan):
    submissions = plan.corpus / "train" / "submissions.jsonl"
    submissions.write_text(submissions.read_text().replace("NoError", "LogicError"))
    retrain(replace(plan, corpus=submissions.parent, start=shipped_folder(), epochs=3))

    settings = Settings(model=plan.out, stages={Stage.MODEL})
    assert diagnose(Document("x = 1000\nprint(x)"), settings).label is Label.LOGIC_ERROR
    assert diagnose(Document("x = 1000\nprint(x)"), Settings(model=plan.out)).label is Label.LOGIC_ERROR


@pytest.mark.parametrize("classes", ["", "abc"], ids=["log loss", "Brier"])
def test_calibration_tempers_an_overconfident_model_and_follows_the_weights(classes):
    random = np.random.default_rng(0)
    honest = random.normal(size=(4000, 3)) * 2
    labels = [random.choice(3, p=row) for row in softmax(honest)]
    choices = [
        Choice([{"a": 1}, {"b": 1}, {"c": 1}], [label], 2.0 if label == 0 else 1.0) for label in labels
    ]
    temperature, offsets = calibrate(choices, honest * 3, ["a"], list(classes))

    assert temperature == pytest.approx(3, rel=0.1)
    assert offsets["a"] == pytest.approx(np.log(2), abs=0.15)


def test_a_scorer_learns_what_no_single_clue_tells_and_scores_the_same_as_onnx():
    alternatives = [{"a": 1}, {"b": 1}, {"a": 1, "b": 1}, {}]
    choices = [Choice(alternatives, [0]), Choice(alternatives, [1])] * 5
    network = fit(choices, Schedule(steps=200, members=2, dropout=0, rate=0.02), seed=0)
    scores = Scorer.of(network.to_onnx())([*alternatives, {"never seen": 1}])

    assert min(scores[:2]) > max(scores[2:]) + 2
    assert scores[:4] == pytest.approx(Network.from_onnx(network.to_onnx())(alternatives), abs=1e-4)
    assert scores[4] == scores[3]


def test_a_scorer_is_corrected_where_a_course_differs_and_keeps_the_rest():
    start = Network.linear({"a": 2.0, "c": 3.0})
    network = fit([Choice([{"a": 1}, {"b": 1}], [1])] * 5, Schedule(hidden=1, steps=400, rate=0.02), 0, start)
    a, b, c, none = network([{"a": 1}, {"b": 1}, {"c": 1}, {}])

    assert b > a
    assert c - none == pytest.approx(3, abs=0.3)
