"""Needs the `train` extra, and is skipped without it."""

import json

import numpy as np
import pytest

pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from causeline import Document, Label, Settings, Stage, diagnose  # noqa: E402
from causeline.model.classifier import softmax  # noqa: E402
from models.recipe import training  # noqa: E402
from models.recipe.calibration import HeldOut, calibrate  # noqa: E402
from models.recipe.retrain import Plan, retrain  # noqa: E402


@pytest.fixture
def plan(tmp_path):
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
    for split in ("train", "dev"):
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
            for n in range(40)
            for name, label in (("x", "NoError"), ("y", "NameError"))
        ]
        (folder / "submissions.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return Plan(tmp_path / "corpus", tmp_path / "bundle", tmp_path / "work", str(encoder), 1, 0, 30, 0, 1)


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


def test_calibration_tempers_an_overconfident_model():
    random = np.random.default_rng(0)
    honest = random.normal(size=(4000, len(Label))) * 2
    labels = np.array([random.choice(len(Label), p=row) for row in softmax(honest)])
    fitted = calibrate(HeldOut(honest * 3, labels, np.ones(len(labels), dtype=bool)))

    assert fitted.temperature == pytest.approx(3, rel=0.1)
    assert fitted.error_after < 0.03 < fitted.error_before
    assert Label.LOGIC_ERROR not in fitted.thresholds
