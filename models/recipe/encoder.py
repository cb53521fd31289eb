"""Training the encoder, and reading each sample with an encoder that never saw its problem."""

import pickle
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import torch
from tokenizers import Tokenizer

from bench.mix import mix_weights
from causeline import Label
from causeline.stages.model.bundle import Manifest, read_manifest
from causeline.stages.model.classifier import Classifier, load_encoder
from causeline.stages.model.prediction import Prediction
from models.recipe.calibration import calibrate
from models.recipe.evidence import Read, fingerprint
from models.recipe.examples import TrainingExample, make_examples, vocabulary_of
from models.recipe.export import export_bundles, write_manifest
from models.recipe.network import build_network, word_tokenizer
from models.recipe.plan import Plan
from models.recipe.restoring import restore_network
from models.recipe.samples import Sample
from models.recipe.scorers import Choice
from models.recipe.training import finetune

_WINDOW = 192
# The encoder that is shipped goes on from the second half's, for this share of the epochs.
_LAST_STRETCH = 0.6

Labelled = Sequence[tuple[Sample, Read]]


@dataclass(frozen=True)
class Trained:
    """A trained encoder, in `folder` as `int8` and `fp32`. `unseen` has a reading of each sample."""

    folder: Path
    unseen: Sequence[Prediction]

    def stranger_to(self, half: bool) -> Classifier:
        """Return the encoder that was trained without a half of the samples."""
        return load_encoder(self.folder / f"half-{int(not half)}" / "int8")


def train_encoder(plan: Plan, samples: Labelled, halves: Sequence[bool], held_out: Labelled) -> Trained:
    """Train an encoder on each half of the samples, and then one on all.

    The scorers must learn how far to trust a reading of a new program. So each half is read by the
    encoder of the other.
    """
    examples = [_examples(plan, samples, [each is half for each in halves]) for half in (False, True)]
    every = [*examples[0], *examples[1]]
    start = plan.start and read_manifest(plan.start)
    name = fingerprint(start, plan.encoder, plan.layers, plan.epochs, plan.seed, every)
    folder = plan.work / f"encoder-{name}"
    saved = folder / "unseen.pickle"
    if not saved.exists():
        folder.mkdir(exist_ok=True)
        torch.set_num_threads(plan.jobs)
        unseen: dict[int, Prediction] = {}
        for half, own in enumerate(examples):
            network, tokenizer = _network(plan, every)
            finetune(network, tokenizer, own or every, plan.epochs, plan.seed, folder / f"half-{half}.pt")
            encoder = _exported(plan, network, tokenizer, held_out, folder / f"half-{half}")
            others = (at for at, each in enumerate(halves) if each != half)
            unseen |= {at: encoder.classify(samples[at][1].marked) for at in others}
        finetune(network, tokenizer, every, plan.epochs * _LAST_STRETCH, plan.seed, folder / "all.pt")
        _exported(plan, network, tokenizer, held_out, folder)
        saved.with_suffix(".part").write_bytes(pickle.dumps([unseen[at] for at in range(len(samples))]))
        saved.with_suffix(".part").replace(saved)
    return Trained(folder, pickle.loads(saved.read_bytes()))


def _examples(plan: Plan, samples: Labelled, are_wanted: Sequence[bool]) -> list[TrainingExample]:
    wanted = [pair for pair, is_wanted in zip(samples, are_wanted, strict=True) if is_wanted]
    return make_examples(wanted, _WINDOW, Random(plan.seed))


def _network(plan: Plan, examples: Sequence[TrainingExample]) -> tuple[Any, Tokenizer]:
    torch.manual_seed(plan.seed)
    if plan.start:
        return restore_network(plan.start)
    vocabulary = vocabulary_of(examples)
    return build_network(plan.encoder, plan.layers, vocabulary), word_tokenizer(vocabulary)


def _exported(plan: Plan, network: Any, tokenizer: Tokenizer, held_out: Labelled, folder: Path) -> Classifier:
    """Write the encoder to `int8` and `fp32` in the folder, calibrated, and return the first."""
    encoder = read_manifest(plan.start).encoder if plan.start else plan.encoder
    manifest = Manifest(encoder=encoder, window=_WINDOW, sha256={})
    export_bundles(network, tokenizer, manifest, fp32=folder / "fp32", int8=folder / "int8")
    raw, labels = load_encoder(folder / "int8"), [sample.label for sample, _ in held_out]
    alternatives = [{label.value: 1.0} for label in Label]
    choices = [
        Choice(alternatives, [list(Label).index(label)], weight)
        for label, weight in zip(labels, mix_weights(labels), strict=True)
    ]
    scores = [list(raw.read(each.marked).labels) for _, each in held_out]
    temperature, offsets = calibrate(choices, scores, list(Label))
    for name in ("int8", "fp32"):
        write_manifest(
            manifest.model_copy(update={"temperature": temperature, "offsets": offsets}), folder / name
        )
    return load_encoder(folder / "int8")
