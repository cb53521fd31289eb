"""Reading data files into checked records, with errors that name the file and the line."""

from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

Record = TypeVar("Record", bound=BaseModel)


class DataError(Exception):
    """Data is missing or unusable. The message names the cause and is fit to show as it is."""


def read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes(), str(path))
    except OSError as error:
        raise DataError(f"Can't read {path}: {error.strerror}.") from error


def decode(data: bytes, origin: str) -> str:
    """Decode UTF-8, dropping a byte order mark and keeping the line endings as they are."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise DataError(f"{origin}, line {line}: the text is not UTF-8. Save the file as UTF-8.") from error


def read_jsonl(path: Path, kind: type[Record]) -> Iterator[tuple[int, Record]]:
    """Yield each record of a JSON Lines file, after its line number."""
    return parse_jsonl(read_text(path), str(path), kind)


def parse_jsonl(text: str, origin: str, kind: type[Record]) -> Iterator[tuple[int, Record]]:
    # Not splitlines(): a JSON string may hold U+2028 as it is.
    for number, line in enumerate(text.split("\n"), start=1):
        if not line.strip():
            continue
        try:
            yield number, kind.model_validate_json(line)
        except ValidationError as error:
            raise DataError(f"{origin}, line {number}: {first_complaint(error)}.") from error


def first_complaint(error: ValidationError) -> str:
    complaint = error.errors()[0]
    field = ".".join(map(str, complaint["loc"]))
    return f"{field}: {complaint['msg']}" if field else complaint["msg"]
