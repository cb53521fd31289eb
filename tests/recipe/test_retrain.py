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
from models.recipe import training  # noqa: E402
from models.recipe.calibration import HeldOut, calibrate  # noqa: E402
from models.recipe.restoring import restore_network  # noqa: E402
from models.recipe.retrain import Plan, retrain  # noqa: E402


@pytest.fixture
def plan(tmp_path, monkeypatch):
    monkeypatch.setattr("models.recipe.samples.load_exercises", list)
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
    return Plan(**folders, encoder=str(encoder), layers=1, mutants=0, epochs=12)


def test_a_tiny_model_is_trained_exported_and_loaded_and_a_second_run_resumes(plan, monkeypatch):
    monkeypatch.setattr(training, "_PEAK_RATE", 3e-3)
    retrain(plan)
    weights = (plan.out / "model.onnx").read_bytes()

    for folder in (plan.out, plan.work / "fp32"):
        settings = Settings(model=folder, stages={Stage.MODEL})
        assert diagnose(Document("a = 7\nprint(b)"), settings).label is Label.NAME_ERROR
        assert diagnose(Document("a = 7\nprint(a)"), settings).label is Label.NO_ERROR

    monkeypatch.setattr(training, "_loss", None)
    retrain(plan)
    assert (plan.out / "model.onnx").read_bytes() == weights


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


def test_calibration_tempers_an_overconfident_model():
    random = np.random.default_rng(0)
    honest = random.normal(size=(4000, len(Label))) * 2
    labels = np.array([random.choice(len(Label), p=row) for row in softmax(honest)])
    fitted = calibrate(HeldOut(honest * 3, labels, {"not run": np.ones(len(labels), dtype=bool)}))

    assert fitted.temperature == pytest.approx(3, rel=0.1)
    assert fitted.error_after < 0.03 < fitted.error_before
    assert 0.5 <= fitted.thresholds["not run"] < 1
