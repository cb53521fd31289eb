"""Which samples are learnt from, which are held out, and which half of the rest each is in."""

from collections import Counter
from collections.abc import Sequence
from random import Random

from bench.datasets.corpus import read_corpus
from bench.records import DataError
from causeline import Category
from causeline.pipeline.decision import decide
from models.recipe.encoder import Labelled
from models.recipe.evidence import fingerprint
from models.recipe.plan import Plan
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

_HELD_OUT_SHARE = 0.15
_FEWEST_PROBLEMS_TO_SPLIT = 20
_MOST_OF_A_PROBLEM = 250
_FORESEEN_KEPT = 0.3
_MOST_REHEARSED = 12_000


def samples_for(plan: Plan) -> tuple[list[Sample], list[Sample]]:
    """Return the samples to learn from, and those to calibrate on: the dev split, or a share of all."""
    has_splits = (plan.corpus / "train").is_dir() and (plan.corpus / "dev").is_dir()
    folder = plan.training_folder
    dev = read_corpus(plan.corpus / "dev") if has_splits else []
    test = read_corpus(plan.corpus / "test") if has_splits and (plan.corpus / "test").is_dir() else []
    barred = [submission.code for submission, _ in (*dev, *test)]
    name = fingerprint(
        read_submissions(folder, plan.exclude),
        list(map(read_submissions, plan.extra)),
        barred,
        plan.mutants,
        plan.seed,
    )
    path = plan.work / f"samples-{name}.jsonl"
    if not path.exists():
        made = build_samples(
            folder,
            plan.mutants,
            plan.seed,
            plan.jobs,
            exclude=plan.exclude,
            extra=plan.extra,
            held_out=barred,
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


def halves_of(samples: Sequence[Sample], seed: int) -> list[bool]:
    """Return for each sample which half it is in: by its problem, unless there are few."""
    random = Random(seed)
    counts = Counter(sample.problem for sample in samples if sample.is_real)
    if len(counts) < _FEWEST_PROBLEMS_TO_SPLIT:
        return [random.random() < 0.5 for _ in samples]
    # In turn by their size, so that the few large problems are shared out evenly.
    halves = {problem: bool(place % 2) for place, (problem, _) in enumerate(counts.most_common())}
    return [halves.setdefault(sample.problem, random.random() < 0.5) for sample in samples]


def to_rehearse(samples: Labelled, seed: int) -> list[int]:
    """Return the indexes of the samples that the decider learns from, as rehearsing them all is slow."""
    random, counts, chosen = Random(seed), Counter[str](), []
    for at in random.sample(range(len(samples)), len(samples)):
        sample, evidence = samples[at][0], samples[at][1].evidence
        # A run mostly proves a crash that the rules foresee, which leaves nothing to decide.
        is_foreseen = decide(evidence.candidates, evidence.facts).label.category is Category.EXPLICIT_ERROR
        if not sample.label.is_compile_error and (not is_foreseen or random.random() < _FORESEEN_KEPT):
            counts[sample.problem] += 1
            chosen += [at] * (counts[sample.problem] <= _MOST_OF_A_PROBLEM)
    return chosen[:_MOST_REHEARSED]
