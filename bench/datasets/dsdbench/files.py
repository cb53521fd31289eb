"""DSDBench's files, from its repository or from a folder."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import quote

from pydantic import BaseModel, Field, model_validator

from bench.benchmark import Bug, Case
from bench.datasets.download import fetch, fetch_file
from bench.datasets.dsdbench.text import exception_in, without_comments
from bench.records import DataError, Record, parse_jsonl, read_text

REPOSITORY = "https://raw.githubusercontent.com/KevinCL16/DSDBench/015d6e312f114f7227bcc3808c45f0c346e2195b"
SINGLE_NAME = "bench_final_annotation_single_error.jsonl"
MULTI_NAME = "bench_final_annotation_multi_errors.jsonl"
QUESTIONS_NAME = "hard_modified_da-dev-questions.jsonl"
TABLES_NAME = "da-dev-tables"
_ANNOTATIONS, _DATA, _PLOTTED = "workspace/benchmark_evaluation", "InfiAgent_data", "MatPlotAgent_data/data"

# It is joined to a folder and to an address, so it may name nothing but a file.
_FileName = Annotated[str, Field(pattern=r"^[^/\\:.\x00][^/\\:\x00]*$")]


class _Question(BaseModel):
    question: str
    file_name: _FileName


class _Row(BaseModel):
    id: int | str
    original_sample_id: int | str | None = None
    question: str = ""
    file_name: _FileName | None = None


class _Version(BaseModel):
    modified_code: str
    execution_output: str
    cause_error_line: str
    effect_error_line: str
    origin: Literal["injected", "natural"] | None = None


class _Single(_Row):
    error_versions: list[_Version]


class _Multi(_Row):
    modified_code: str
    execution_outputs: Annotated[list[str], Field(min_length=1)]
    cause_error_lines: list[str]
    effect_error_lines: list[str]

    @model_validator(mode="after")
    def _has_lines_for_each_bug(self) -> Self:
        if not len(self.execution_outputs) == len(self.cause_error_lines) == len(self.effect_error_lines):
            raise ValueError("each execution output needs one cause line and one effect line")
        return self


@dataclass(frozen=True)
class Files:
    origin: str
    split: str | None
    single: list[Case]
    multi: list[Case]


def read_folder(folder: Path, split: str) -> Files:
    """Read a clone of the repository, its folder of annotations, or a folder with one for each split."""
    unsplit = _first(folder / SINGLE_NAME, folder / _ANNOTATIONS / SINGLE_NAME)
    place = unsplit.parent if unsplit else folder / split
    is_in_clone = place.resolve().match(_ANNOTATIONS)
    root = place.resolve().parents[1] if is_in_clone else folder

    def read(path: Path, kind: type[Record]) -> list[Record]:
        return _parse(kind, read_text(path), str(path))

    tables = _first(folder / TABLES_NAME, root / _DATA / TABLES_NAME) or folder / TABLES_NAME

    def table(name: str) -> Path:
        if not (path := tables / name).is_file():
            raise DataError(f"A script needs the table {path}, which is not there.")
        return path

    single, multi = read(place / SINGLE_NAME, _Single), read(place / MULTI_NAME, _Multi)
    listing = _first(folder / QUESTIONS_NAME, root / _DATA / QUESTIONS_NAME)
    questions = read(listing, _Question) if listing else []
    # Rows that come with their tables' names get no other file.
    spare = () if any(row.file_name for row in single) else (*tables.glob("*"), *(root / _PLOTTED).rglob("*"))
    others = sorted(path for path in spare if path.is_file())
    return Files(str(place), None if unsplit else split, *_cases(single, multi, questions, table, others))


def _first(*paths: Path) -> Path | None:
    return next((path for path in paths if path.exists()), None)


def download(repository: str, cache: Path) -> Files:
    root = repository.rstrip("/")
    annotations, data = f"{root}/{_ANNOTATIONS}", f"{root}/{_DATA}"
    single = fetch(f"{annotations}/{SINGLE_NAME}", cache, partial(_parse, _Single))
    multi = fetch(f"{annotations}/{MULTI_NAME}", cache, partial(_parse, _Multi))
    questions = fetch(f"{data}/{QUESTIONS_NAME}", cache, partial(_parse, _Question))

    def table(name: str) -> Path:
        return fetch_file(f"{data}/{TABLES_NAME}/{quote(name)}", cache)

    return Files(root, None, *_cases(single, multi, questions, table))


def _parse(kind: type[Record], text: str, origin: str) -> list[Record]:
    if not (records := [record for _, record in parse_jsonl(text, origin, kind)]):
        raise DataError(f"{origin} has no rows.")
    return records


def _cases(
    single: Sequence[_Single],
    multi: Sequence[_Multi],
    questions: Sequence[_Question],
    table: Callable[[str], Path],
    others: Sequence[Path] = (),
) -> tuple[list[Case], list[Case]]:
    def case(row: _Row, name: str, code: str, bugs: tuple[Bug, ...], origin: str | None = None) -> Case:
        code = without_comments(code)
        file_name = row.file_name or next(_tables_for(row, code, questions), None)
        files = {file_name: table(file_name)} if file_name else _named_among(others, row, code)
        return Case(id=name, code=code, gold=bugs[0].exception, bugs=bugs, files=files, source=origin)

    singles = []
    for row in single:
        for number, each in enumerate(row.error_versions):
            bug = _bug(each.cause_error_line, each.effect_error_line, each.execution_output)
            singles.append(case(row, f"{row.id}.{number}", each.modified_code, (bug,), each.origin))
    multis = []
    for script in multi:
        bugs = map(_bug, script.cause_error_lines, script.effect_error_lines, script.execution_outputs)
        multis.append(case(script, str(script.id), script.modified_code, tuple(bugs)))
    return singles, multis


def _tables_for(row: _Row, code: str, questions: Sequence[_Question]) -> Iterator[str]:
    """Yield the table of the question that the row quotes, then any question's that the script names."""
    yield from (each.file_name for each in questions if each.question and each.question in row.question)
    named = (each.file_name for each in questions)
    yield from (name for name in named if _is_quoted(name, code))


def _named_among(paths: Sequence[Path], row: _Row, code: str) -> dict[str, Path]:
    """Return the files that a script names. Of namesakes, it gets the one in a folder named like its id."""
    found = {}
    for name in {path.name for path in paths if _is_quoted(path.name, code)}:
        namesakes = [path for path in paths if path.name == name]
        for path in namesakes:
            if len(namesakes) == 1 or path.parent.name == str(row.original_sample_id or row.id):
                found[name] = path
    return found


def _is_quoted(name: str, code: str) -> bool:
    return f"'{name}'" in code or f'"{name}"' in code


def _bug(cause: str, effect: str, output: str) -> Bug:
    exception, message = exception_in(output)
    return Bug(without_comments(cause.strip()), without_comments(effect.strip()), exception, message)
