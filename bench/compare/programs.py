"""The programs that both sides of a comparison diagnose, as records for `worker.py`."""

import hashlib
import json
import random
import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from bench.datasets import pymeta_sample, students
from bench.records import DataError
from causeline import Assignment, Document
from causeline.cli.files import find_files
from causeline.core.errors import DocumentError
from causeline.core.words import printable
from causeline.source.reading import read_document

_SETTINGS = ("run", "python", "language", "depth", "trial_seconds")


def programs(arguments: Namespace) -> list[dict[str, object]]:
    """Return a record for each program of the folder or corpus, or for a seeded sample of them."""
    found = list(_documents(arguments.folder, arguments.split, with_tests=arguments.tests))
    if not found:
        raise DataError(f"{arguments.folder} has no programs that can be checked.")
    if arguments.limit and arguments.limit < len(found):
        found = [
            found[index] for index in sorted(random.Random(0).sample(range(len(found)), arguments.limit))
        ]
    settings = {key: str(value) for key in _SETTINGS if (value := getattr(arguments, key)) is not None}
    return [_record(name, document, assignment, settings) for name, document, assignment in found]


def _documents(
    folder: Path, split: str, *, with_tests: bool
) -> Iterator[tuple[str, Document, Assignment | None]]:
    if (folder / split / "submissions.jsonl").exists():
        cases = students.load(folder, split).cases
    elif with_tests:
        raise DataError(f"--tests needs a corpus, and {folder} has no {split}/submissions.jsonl.")
    elif (folder / f"{split}.jsonl").exists():
        cases = pymeta_sample.load(folder, split).cases
    else:
        yield from _files(folder)
        return
    for case in cases:
        assignment = case.assignment
        if assignment and not with_tests:
            assignment = assignment.model_copy(update={"tests": ()})
        yield case.id, Document(case.code), assignment


def _files(folder: Path) -> Iterator[tuple[str, Document, None]]:
    for path in find_files([folder]):
        if isinstance(path, Path):
            try:
                yield path.relative_to(folder).as_posix(), read_document(path.absolute()), None
            except DocumentError as error:
                print(printable(f"Left out {path}: {error}"), file=sys.stderr)


def _record(
    name: str, document: Document, assignment: Assignment | None, settings: dict[str, str]
) -> dict[str, object]:
    texts = {cell.number: "\n".join(document.lines[cell.rows]) for cell in document.cells or ()}
    cells = [texts.get(number) for number in range(1, max(texts, default=0) + 1)]
    given = assignment and assignment.model_dump(mode="json", exclude_unset=True)
    record: dict[str, object] = {
        "id": name,
        "text": document.text,
        "cells": cells if document.is_notebook else None,
        "path": document.path and str(document.path),
        "settings": {**settings, "assignment": given},
    }
    return record | {"input": hashlib.sha256(json.dumps(record).encode()).hexdigest()[:16]}
