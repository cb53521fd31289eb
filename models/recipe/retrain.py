"""The whole recipe, from a corpus to a bundle."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np
import torch
from rich.console import Console
from rich.progress import track

from bench.corpus import Problem, Submission, read_corpus
from causeline import Label
from causeline.model.bundle import Manifest
from causeline.model.classifier import load_classifier
from models.recipe.calibration import HeldOut, calibrate
from models.recipe.examples import make_examples, mark_program, vocabulary_of
from models.recipe.export import export_bundles, write_manifest
from models.recipe.network import build_network, word_tokenizer
from models.recipe.samples import Sample, build_samples, read_samples, write_samples
from models.recipe.training import finetune

_WINDOW = 192


@dataclass(frozen=True)
class Plan:
    corpus: Path
    out: Path
    work: Path
    encoder: str
    layers: int
    mutants: int
    epochs: float
    seed: int
    jobs: int


def retrain(plan: Plan) -> None:
    """Each slow step leaves its result in the work folder, under a name that tells what it was made from."""
    console = Console(stderr=True, markup=False, highlight=False)
    held_out = read_corpus(plan.corpus / "dev")
    plan.work.mkdir(parents=True, exist_ok=True)
    samples = track(_samples(plan), "Marking programs", console=console)
    examples = make_examples(samples, _WINDOW, Random(plan.seed))
    vocabulary = vocabulary_of(examples)
    console.print(f"{len(examples)} examples, in {len(vocabulary)} words")

    torch.manual_seed(plan.seed)
    torch.set_num_threads(plan.jobs)
    network, tokenizer = build_network(plan.encoder, plan.layers, vocabulary), word_tokenizer(vocabulary)
    name = _fingerprint(plan.encoder, plan.layers, plan.epochs, plan.seed, examples)
    finetune(network, tokenizer, examples, plan.epochs, plan.seed, plan.work / f"checkpoint-{name}.pt")

    manifest = Manifest(encoder=plan.encoder, window=_WINDOW, sha256={})
    export_bundles(network, tokenizer, manifest, fp32=plan.work / "fp32", int8=plan.out)
    fitted = calibrate(_score(plan.out, held_out))
    fields = {"temperature": fitted.temperature, "offsets": fitted.offsets, "thresholds": fitted.thresholds}
    for folder in (plan.out, plan.work / "fp32"):
        write_manifest(manifest.model_copy(update=fields), folder)
    load_classifier.cache_clear()
    console.print(
        f"Calibration error on dev: {fitted.error_before:.3f} before, {fitted.error_after:.3f} after"
    )
    console.print(f"The bundle is in {plan.out}, and its unquantised twin in {plan.work / 'fp32'}")


def _samples(plan: Plan) -> list[Sample]:
    train = plan.corpus / "train"
    path = plan.work / f"samples-{_fingerprint(read_corpus(train), plan.mutants, plan.seed)}.jsonl"
    if not path.exists():
        write_samples(build_samples(train, plan.mutants, plan.seed, plan.jobs), path)
    return read_samples(path)


def _fingerprint(*ingredients: object) -> str:
    return hashlib.sha256(ascii(ingredients).encode()).hexdigest()[:12]


def _score(folder: Path, corpus: list[tuple[Submission, Problem]]) -> HeldOut:
    """Each program is read twice, with and without the rules' findings."""
    classifier = load_classifier(folder)
    logits, labels, is_open = [], [], []
    for submission, problem in track(corpus, "Calibrating", console=Console(stderr=True)):
        for with_rules in (True, False):
            marked = mark_program(submission.code, problem.prelude, with_rules=with_rules)
            logits.append(classifier.read(marked)[0])
            labels.append(list(Label).index(submission.label))
            is_open.append(marked.is_open)
    return HeldOut(np.array(logits), np.array(labels), np.array(is_open))
