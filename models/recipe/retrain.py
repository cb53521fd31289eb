"""The whole recipe, from a corpus to a bundle."""

import pickle
import shutil
from collections.abc import Mapping, Sequence

import torch
from rich.console import Console

from causeline.stages.model.bundle import DECIDER, read_manifest, read_scorers
from causeline.stages.model.classifier import load_classifier, load_encoder
from models.recipe.decider import Judged, fit_decider
from models.recipe.encoder import Labelled, Trained, train_encoder
from models.recipe.evidence import fingerprint, for_each, read, rehearsed
from models.recipe.export import write_manifest
from models.recipe.plan import Plan
from models.recipe.ranking.fitting import fit_ranking
from models.recipe.ranking.gathering import TrialRecord, gather_trials
from models.recipe.samples import Sample, real_sample
from models.recipe.scorers import Network
from models.recipe.sources import read_submissions
from models.recipe.splits import halves_of, samples_for, to_rehearse

# Of so many rehearsed samples, one is also shown to the decider with nothing run.
_EVERY_UNRUN = 3


def retrain(plan: Plan) -> None:
    """Train and export a model. Each slow step is cached in the work folder, under a hash of its inputs."""
    console = Console(stderr=True, markup=False, highlight=False)
    start, edit_kinds = _scorers_to_start_from(plan)
    plan.work.mkdir(parents=True, exist_ok=True)
    samples, held_out = (_read(plan, each) for each in samples_for(plan))
    console.print(f"{len(samples)} programs to learn from, and {len(held_out)} to calibrate on")
    halves = halves_of([sample for sample, _ in samples], plan.seed)
    trained = train_encoder(plan, samples, halves, held_out)

    torch.set_num_threads(1)  # The scorers are small, and come out the same on any number of cores.
    checks = _judged_held_out(plan, held_out, trained)
    decider = fit_decider(_judged(plan, samples, trained), checks, plan.seed, start.get(DECIDER))
    records = _trial_records(plan, samples)
    rankers, kinds = fit_ranking(
        records, _readings(plan, records, samples, halves, trained), plan.seed, start
    )
    # A course's few fixes can't tell more of what students do than the corpus did.
    fields = {"edit_kinds": edit_kinds or kinds}
    for name in ("int8", "fp32"):
        folder = shutil.copytree(trained.folder / name, plan.work / name, dirs_exist_ok=True)
        for scorer, network in {**rankers, DECIDER: decider}.items():
            (folder / f"{scorer}.onnx").write_bytes(network.to_onnx())
        write_manifest(read_manifest(folder).model_copy(update=fields), folder)
    # Only now, so that an interruption leaves the bundle that was there.
    shutil.copytree(plan.work / "int8", plan.out, dirs_exist_ok=True)
    load_classifier.cache_clear()
    console.print(f"The bundle is in {plan.out}, and its unquantised twin in {plan.work / 'fp32'}")


def _scorers_to_start_from(plan: Plan) -> tuple[dict[str, Network], dict[str, float]]:
    if not plan.start:
        return {}, {}
    manifest, scorers = read_scorers(plan.start, read_manifest(plan.start))
    return {name: Network.from_onnx(content) for name, content in scorers.items()}, manifest.edit_kinds


def _read(plan: Plan, samples: Sequence[Sample]) -> Labelled:
    reads = for_each(read, [each.with_prelude for each in samples], plan.work, plan.jobs)
    return list(zip(samples, reads, strict=True))


def _judged(plan: Plan, samples: Labelled, trained: Trained) -> list[Judged]:
    chosen = to_rehearse(samples, plan.seed)
    evidence = for_each(rehearsed, [samples[at][0].with_prelude for at in chosen], plan.work, plan.jobs)
    run = [
        Judged(samples[at][0], each, trained.unseen[at], True)
        for at, each in zip(chosen, evidence, strict=True)
    ]
    unrun = (
        Judged(samples[at][0], samples[at][1].evidence, trained.unseen[at], False)
        for at in chosen[::_EVERY_UNRUN]
    )
    return [*run, *unrun]


def _judged_held_out(plan: Plan, held_out: Labelled, trained: Trained) -> list[Judged]:
    encoder = load_encoder(trained.folder / "int8")
    compiling = [pair for pair in held_out if not pair[0].label.is_compile_error]
    evidence = for_each(rehearsed, [sample.with_prelude for sample, _ in compiling], plan.work, plan.jobs)
    judged = []
    for (sample, only_read), each in zip(compiling, evidence, strict=True):
        prediction = encoder.classify(only_read.marked)
        judged += [
            Judged(sample, each, prediction, True),
            Judged(sample, only_read.evidence, prediction, False),
        ]
    return judged


def _trial_records(plan: Plan, samples: Labelled) -> list[TrialRecord]:
    allowed = {sample.code for sample, _ in samples}
    every = read_submissions(plan.training_folder, plan.exclude)
    corpus = [pair for pair in every if pair[0].cause_lines and real_sample(*pair).code in allowed]
    path = plan.work / f"trials-{fingerprint(corpus, plan.trial_mutants, plan.seed)}.pickle"
    if not path.exists():
        records = gather_trials(corpus, plan.trial_mutants, plan.seed, plan.jobs)
        path.with_suffix(".part").write_bytes(pickle.dumps(records))
        path.with_suffix(".part").replace(path)
    return list(pickle.loads(path.read_bytes()))


def _readings(
    plan: Plan, records: Sequence[TrialRecord], samples: Labelled, halves: Sequence[bool], trained: Trained
) -> list[Mapping[int, float]]:
    """Return each record's line probabilities, from the encoder that never saw its problem."""
    half_of = {sample.problem: half for (sample, _), half in zip(samples, halves, strict=True)}
    encoders = {half: trained.stranger_to(half) for half in (False, True)}
    reads = for_each(read, [(each.code, each.prelude) for each in records], plan.work, plan.jobs)
    pairs = zip(records, reads, strict=True)
    return [
        encoders[half_of.get(record.problem, False)].classify(each.marked).lines for record, each in pairs
    ]
