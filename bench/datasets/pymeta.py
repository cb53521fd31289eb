"""The official PyMETA benchmark: one label a program, and its multi-error subset."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from bench.benchmark import Benchmark, Case, Outcome, Scores, Table, sampled_rows
from bench.datasets.pymeta_files import OFFICIAL_ROWS, Annotation, Split
from bench.metrics import Classified, overprediction, set_scores
from bench.records import DataError
from causeline import Label

PUBLISHED_REVISION, PUBLISHED_SPLIT = "v1.0", "test"
_MULTI_ERROR_PROGRAMS = 97

_PUBLISHED: Table = {
    "CodeBERT, finetuned": {"macro F1": 45.2, "accuracy": 73.4},
    "GPT-4o": {"macro F1": 28.0, "accuracy": 71.5, "overprediction": 57.2},
    "Gemini 2.5 Pro": {"macro F1": 71.9, "accuracy": 85.9, "overprediction": 17.6},
    "CodeLlama-7B, finetuned": {"macro F1": 80.6, "accuracy": 91.7},
    "GPT-5.5": {"macro F1": 93.8, "accuracy": 93.8, "overprediction": 4.2},
}
_PUBLISHED_MULTI_ERROR: Table = {
    "Best for each measure": {"exact set": 48.5, "sample F1": 81.1, "macro F1": 70.2, "contains": 81.8}
}
_OTHER_INPUT = (
    "The published models ran nothing, but saw the question and the reference answer too. "
    "With no tests, Causeline sees only the student's code."
)


def single_error(split: Split, split_name: str, limit: int | None = None) -> Benchmark:
    """Return the benchmark of the whole split, or of a seeded random sample of `limit` rows."""
    total = len(split.answers)
    rows = sampled_rows(total, limit)
    sampled = len(rows) < total
    not_comparable = list(_departures(split, split_name))
    if sampled:
        not_comparable.append(f"This is a sample of {len(rows):,} of the file's {total:,} rows.")
    return Benchmark(
        name=f"pymeta-{split.revision}-{split_name}" + (f"-{len(rows)}" if sampled else ""),
        data=f"PyMETA {split.revision}, {split_name} split" + (", a random sample" if sampled else ""),
        origin=split.origin,
        cases=[_case(split, row) for row in rows],
        score=score_labels,
        published=_PUBLISHED,
        not_comparable=not_comparable,
        notes=[
            _OTHER_INPUT,
            "CodeLlama-7B's published binary score is 96.3, and its three-class score 93.5.",
            *_notes_on(split),
        ],
    )


def multi_error(split: Split, annotations: Sequence[Annotation]) -> Benchmark:
    """Return the benchmark of the annotated rows of the v1.0 test split."""
    cases = []
    for annotation in annotations:
        if annotation.row >= len(split.answers):
            raise DataError(
                f"{annotation.place}: there is no row {annotation.row} in {split.origin}, "
                f"which has {len(split.answers):,} rows."
            )
        cases.append(replace(_case(split, annotation.row), gold_set=annotation.labels))
    not_comparable = list(_departures(split, PUBLISHED_SPLIT))
    if len(cases) != _MULTI_ERROR_PROGRAMS:
        not_comparable.append(f"The official subset has {_MULTI_ERROR_PROGRAMS} programs, not {len(cases)}.")
    # A row number is all that ties the two files together, so a sorted or filtered split would go unnoticed.
    agreeing = sum(case.gold in case.gold_set for case in cases)
    if agreeing < len(cases) / 2:
        not_comparable.append(
            f"Only {agreeing} of {len(cases)} rows have their own label among those listed for them: "
            "the rows seem to be in another order."
        )
    return Benchmark(
        name="pymeta-multi-error",
        data="PyMETA v1.0, the multi-error subset of the test split",
        origin=split.origin,
        cases=cases,
        score=score_sets,
        published=_PUBLISHED_MULTI_ERROR,
        not_comparable=not_comparable,
        notes=[_OTHER_INPUT, "Naming every label would score 100 on 'contains': read it with the set size."],
    )


def _case(split: Split, row: int) -> Case:
    answer = split.answers[row]
    return Case(
        id=str(row), code=answer.code, gold=answer.label, question=answer.question, reference=answer.reference
    )


def score_labels(outcomes: Sequence[Outcome]) -> Scores:
    def at_level(level: Callable[[Label], str]) -> Classified:
        return Classified(
            gold=[level(Label(case.gold)) for case, _ in outcomes],
            predicted=[level(prediction.label) for _, prediction in outcomes],
            classes=list(dict.fromkeys(map(level, Label))),
        )

    labels = at_level(str)
    levels = {
        "binary": at_level(lambda label: "error" if label.is_error else "no error"),
        "three-class": at_level(lambda label: label.category.value),
        "14-class": labels,
    }
    return Scores(
        headline={**labels.summary(), "overprediction": overprediction(labels.gold, labels.predicted)},
        tables={
            "level": {name: level.summary() for name, level in levels.items()},
            "class": labels.per_class(),
        },
        confusion=labels.confusion(),
    )


def score_sets(outcomes: Sequence[Outcome]) -> Scores:
    overall, per_class = set_scores(
        [case.gold_set for case, _ in outcomes], [prediction.reported for _, prediction in outcomes]
    )
    return Scores(headline=overall, tables={"class": per_class})


def _departures(split: Split, split_name: str) -> Iterator[str]:
    if (split.revision, split_name) != (PUBLISHED_REVISION, PUBLISHED_SPLIT):
        yield f"They are for the {PUBLISHED_SPLIT} split of {PUBLISHED_REVISION}."
    if len(split.answers) != (official := OFFICIAL_ROWS[split.revision][split_name]):
        yield f"This file has {len(split.answers):,} rows, and the official one {official:,}."


def _notes_on(split: Split) -> Iterator[str]:
    if empty := sum(not answer.code.strip() for answer in split.answers):
        yield f"Empty answers in the file, scored like any other: {empty:,}."
    others = Counter(answer.label_name for answer in split.answers if answer.label is Label.OTHER_ERROR)
    if others:
        yield f"Read as OtherError: {', '.join(f'{name} ({count})' for name, count in others.most_common())}."
