"""PyMETA's official files. Of a row, only the label and what the paper's models saw are kept."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from bench.datasets.csv_rows import read_rows
from bench.datasets.download import fetch, is_address
from bench.records import DataError, read_text
from causeline import Label

HUB = "https://huggingface.co"
MULTI_ERROR_NAME = "multi_error_subset_97.csv"
MULTI_ERROR_URL = f"https://raw.githubusercontent.com/Circle-Cat/pymeta/HEAD/annotation/{MULTI_ERROR_NAME}"

OFFICIAL_ROWS: Mapping[str, Mapping[str, int]] = {
    "v1.0": {"train": 39_402, "dev": 4_379, "test": 4_865},
    "v2.0": {"train": 38_918, "dev": 4_863, "test": 4_865},
}
_GIT_REFERENCES = {"v1.0": "v1.0", "v2.0": "main"}

_CODE, _LABEL, _ONLY_IN_V2 = "studentAnswer", "all_errortype2", "answer_preload"
_QUESTION, _REFERENCE = "question", "exceptedAnswer"
_INDEX, _LABELS = "Sample_Index", "True Label"
_NUMBERED_NAME = re.compile(r"\s*([A-Za-z][\w. ]*?)\s*(?:\(#\d+\))?\s*")


@dataclass(frozen=True)
class Answer:
    """A student's program and its label. `label_name` is the label as the file spells it."""

    code: str
    label: Label
    label_name: str
    question: str = ""
    reference: str = ""


@dataclass(frozen=True)
class Split:
    """One file's rows, in order. Its columns tell the revision."""

    origin: str
    revision: str
    answers: tuple[Answer, ...]


@dataclass(frozen=True)
class Annotation:
    """Every error in one row of the v1.0 test split. Rows count from 0."""

    place: str
    row: int
    labels: tuple[Label, ...]


def read_split(folder: Path, split: str) -> Split:
    path = folder / f"{split}.csv"
    return _parse_split(read_text(path), str(path))


def download_split(hub: str, revision: str, split: str, cache: Path) -> Split:
    url = f"{hub.rstrip('/')}/datasets/CircleCat/pymeta/resolve/{_GIT_REFERENCES[revision]}/{split}.csv"
    return fetch(url, cache, _parse_split)


def get_annotations(file_or_address: str, cache: Path) -> list[Annotation]:
    if is_address(file_or_address):
        return fetch(file_or_address, cache, _parse_annotations)
    return _parse_annotations(read_text(Path(file_or_address)), file_or_address)


def _parse_split(text: str, origin: str) -> Split:
    rows = read_rows(text, origin, (_CODE, _LABEL), optional=(_ONLY_IN_V2, _QUESTION, _REFERENCE))
    answers = []
    for row in rows:
        if not (name := row.fields[_LABEL].strip()):
            raise DataError(f"{row.place}: the label in column {_LABEL} is empty.")
        question, reference = (row.fields.get(column, "") for column in (_QUESTION, _REFERENCE))
        answers.append(Answer(row.fields[_CODE], _label_named(name), name, question, reference))
    return Split(origin, "v2.0" if _ONLY_IN_V2 in rows[0].fields else "v1.0", tuple(answers))


def _parse_annotations(text: str, origin: str) -> list[Annotation]:
    annotations: dict[int, Annotation] = {}
    for row in read_rows(text, origin, (_INDEX, _LABELS)):
        index, listed = row.fields[_INDEX].strip(), row.fields[_LABELS]
        if not re.fullmatch("[0-9]{1,9}", index):
            raise DataError(f"{row.place}: {_INDEX} must be a row number, not {index!r}.")
        if int(index) in annotations:
            raise DataError(f"{row.place}: row {index} is listed twice.")
        matches = [_NUMBERED_NAME.fullmatch(part) for part in listed.split(",")]
        labels = [_label_named(match[1]) for match in matches if match]
        if len(labels) < len(matches) or Label.NO_ERROR in labels:
            raise DataError(
                f"{row.place}: expected errors like 'LogicError (#1), TypeError (#4)', not {listed!r}."
            )
        annotations[int(index)] = Annotation(row.place, int(index), tuple(dict.fromkeys(labels)))
    return list(annotations.values())


def _label_named(name: str) -> Label:
    """Parse a label. The files write NoError as `No error`. Any name outside the taxonomy is OtherError."""
    key = "".join(name.split()).casefold()
    return next((label for label in Label if label.casefold() == key), Label.OTHER_ERROR)
