"""An excerpt of PyMETA, without tests, in which NoError and LogicError are one class."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, Field, field_validator

from bench.benchmark import Benchmark, Case, Outcome, Scores
from bench.metrics import NO_CRASH, Classified, crash_class, share
from bench.records import DataError, read_jsonl
from causeline import Label

_CLASSES = tuple(dict.fromkeys(map(crash_class, Label)))


class _Row(BaseModel):
    id: str = Field(coerce_numbers_to_str=True)
    code: str
    label: str
    weight: float = Field(gt=0, allow_inf_nan=False)

    @field_validator("label")
    @classmethod
    def _is_a_class(cls, label: str) -> str:
        if label not in _CLASSES:
            raise ValueError(f"{label!r} is not one of {', '.join(_CLASSES)}")
        return label


def load(folder: Path, split: str) -> Benchmark:
    path = folder / f"{split}.jsonl"
    cases = [
        Case(id=row.id, code=row.code, gold=row.label, weight=row.weight) for _, row in read_jsonl(path, _Row)
    ]
    if not cases:
        raise DataError(f"{path} has no programs.")
    return Benchmark(
        name=f"pymeta-sample-{split}",
        data=f"The PyMETA sample, {split} split (not PyMETA's official split)",
        origin=str(path),
        cases=cases,
        score=score,
        notes=["Precision and F1 use weighted counts over 13 classes: NoError and LogicError are NoCrash."],
    )


def score(outcomes: Sequence[Outcome]) -> Scores:
    classified = Classified(
        gold=[str(case.gold) for case, _ in outcomes],
        predicted=[crash_class(prediction.label) for _, prediction in outcomes],
        classes=_CLASSES,
        weights=[case.weight for case, _ in outcomes],
    )
    pairs = list(zip(classified.gold, classified.predicted, strict=True))
    crashes = [
        (gold, guess) for gold, guess in pairs if gold != NO_CRASH and not Label(gold).is_compile_error
    ]
    return Scores(
        headline={
            "macro F1": classified.f1("macro"),
            "crashes named right": share(gold == guess for gold, guess in crashes),
            "false alarms": share(guess != NO_CRASH for gold, guess in pairs if gold == NO_CRASH),
        },
        tables={"class": classified.per_class()},
        confusion=classified.confusion(),
    )
