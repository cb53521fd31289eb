"""The whole recipe, from a corpus to a bundle."""

import hashlib
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
from pydantic import TypeAdapter
from rich.console import Console
from tokenizers import Tokenizer

from bench.datasets.corpus import read_corpus
from bench.records import DataError
from causeline import Label
from causeline.stages.model.bundle import Manifest, read_manifest
from causeline.stages.model.classifier import load_classifier
from causeline.stages.model.features import MARKING_VERSION, Setting
from models.recipe.calibration import HeldOut, calibrate
from models.recipe.examples import (
    InputLevel,
    Shown,
    TrainingExample,
    draw_levels,
    make_examples,
    show_all,
    vocabulary_of,
)
from models.recipe.export import export_bundles, write_manifest
from models.recipe.network import build_network, word_tokenizer
from models.recipe.restoring import restore_network
from models.recipe.samples import (
    Sample,
    build_samples,
    read_samples,
    real_sample,
    split_by_problem,
    without_near_duplicates,
    write_samples,
)
from models.recipe.sources import read_submissions
from models.recipe.training import finetune

_WINDOW = 192
_HELD_OUT_SHARE = 0.15
_FEWEST_PROBLEMS_TO_SPLIT = 20
_SHOWN = TypeAdapter(list[Shown])


@dataclass(frozen=True, kw_only=True)
class Plan:
    """The options of a training run. With a `start` bundle, `encoder` and `layers` are that bundle's."""

    corpus: Path
    out: Path
    work: Path
    encoder: str
    layers: int
    mutants: int
    epochs: float
    start: Path | None = None
    exclude: Sequence[str] = ()
    seed: int = 0
    jobs: int = 1


def retrain(plan: Plan) -> None:
    """Train and export a model. Each slow step is cached in the work folder, under a hash of its inputs."""
    console = Console(stderr=True, markup=False, highlight=False)
    started_from = read_manifest(plan.start) if plan.start else None
    manifest = Manifest(
        encoder=started_from.encoder if started_from else plan.encoder, window=_WINDOW, sha256={}
    )
    plan.work.mkdir(parents=True, exist_ok=True)
    samples, held_out = _samples(plan)
    random = Random(plan.seed)
    examples = make_examples(_shown(plan, samples, draw_levels(len(samples), random)), _WINDOW, random)
    console.print(f"{len(examples)} examples to learn from, and {len(held_out)} programs to calibrate on")

    torch.manual_seed(plan.seed)
    torch.set_num_threads(plan.jobs)
    network, tokenizer = _network(plan, examples)
    name = _fingerprint(started_from, plan.encoder, plan.layers, plan.epochs, plan.seed, examples)
    finetune(network, tokenizer, examples, plan.epochs, plan.seed, plan.work / f"checkpoint-{name}.pt")

    fp32, int8 = plan.work / "fp32", plan.work / "int8"
    export_bundles(network, tokenizer, manifest, fp32=fp32, int8=int8)
    every_way = [level for level in InputLevel for _ in held_out]
    fitted = calibrate(_score(int8, _shown(plan, held_out * len(InputLevel), every_way)))
    fields = {"temperature": fitted.temperature, "offsets": fitted.offsets, "thresholds": fitted.thresholds}
    for folder in (int8, fp32):
        write_manifest(manifest.model_copy(update=fields), folder)
    # Only now, so that an interruption leaves the bundle that was there.
    shutil.copytree(int8, plan.out, dirs_exist_ok=True)
    load_classifier.cache_clear()
    console.print(f"Calibration error: {fitted.error_before:.3f} before, {fitted.error_after:.3f} after")
    console.print(f"The bundle is in {plan.out}, and its unquantised twin in {fp32}")


def _samples(plan: Plan) -> tuple[list[Sample], list[Sample]]:
    """Return the samples to learn from, and those to calibrate on: the dev split, or a share of all."""
    has_splits = (plan.corpus / "train").is_dir() and (plan.corpus / "dev").is_dir()
    folder = plan.corpus / "train" if (plan.corpus / "train").is_dir() else plan.corpus
    dev = read_corpus(plan.corpus / "dev") if has_splits else []
    test = read_corpus(plan.corpus / "test") if has_splits and (plan.corpus / "test").is_dir() else []
    barred = [submission.code for submission, _ in (*dev, *test)]
    name = _fingerprint(read_submissions(folder, plan.exclude), barred, plan.mutants, plan.seed)
    path = plan.work / f"samples-{name}.jsonl"
    if not path.exists():
        made = build_samples(
            folder, plan.mutants, plan.seed, plan.jobs, exclude=plan.exclude, held_out=barred
        )
        write_samples(made, path)
    samples = read_samples(path)
    if not has_splits:
        return _hold_some_out(samples, plan.seed)
    return samples, [real_sample(*pair) for pair in dev]


def _hold_some_out(samples: Sequence[Sample], seed: int) -> tuple[list[Sample], list[Sample]]:
    real = [sample for sample in samples if sample.is_real]
    if not real:
        raise DataError("The corpus has no submissions.")
    if len({sample.problem for sample in real}) >= _FEWEST_PROBLEMS_TO_SPLIT:
        _, held_out = split_by_problem(real, _HELD_OUT_SHARE, seed)
        problems = {sample.problem for sample in held_out}
        samples = [sample for sample in samples if sample.problem not in problems]
    else:
        # A course with few assignments needs all of them learnt.
        held_out = Random(seed).sample(real, max(1, round(_HELD_OUT_SHARE * len(real))))
    return without_near_duplicates(samples, (sample.code for sample in held_out)), held_out


def _shown(plan: Plan, samples: Sequence[Sample], levels: Sequence[InputLevel]) -> list[Shown]:
    path = plan.work / f"marked-{_fingerprint(MARKING_VERSION, samples, levels)}.json"
    if not path.exists():
        path.with_suffix(".part").write_bytes(_SHOWN.dump_json(show_all(samples, levels, plan.jobs)))
        path.with_suffix(".part").replace(path)
    return _SHOWN.validate_json(path.read_bytes())


def _network(plan: Plan, examples: Sequence[TrainingExample]) -> tuple[Any, Tokenizer]:
    if plan.start:
        return restore_network(plan.start)
    vocabulary = vocabulary_of(examples)
    return build_network(plan.encoder, plan.layers, vocabulary), word_tokenizer(vocabulary)


def _fingerprint(*ingredients: object) -> str:
    return hashlib.sha256(ascii(ingredients).encode()).hexdigest()[:12]


def _score(folder: Path, shown: Sequence[Shown]) -> HeldOut:
    classifier = load_classifier(folder)
    settings: dict[Setting, InputLevel] = {"not run": InputLevel.RULES, "rehearsed": InputLevel.REHEARSAL}
    return HeldOut(
        logits=np.array([classifier.read(each.marked).labels for each in shown]),
        labels=np.array([list(Label).index(each.sample.label) for each in shown]),
        is_open={
            setting: np.array([each.level is level and not each.found.is_error for each in shown])
            for setting, level in settings.items()
        },
    )
