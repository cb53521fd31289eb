"""Reading named columns of a CSV file whose fields are whole programs."""

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from bench.records import DataError

_DELIMITERS = ",;\t"
_LARGEST_FIELD = 2**31 - 1


@dataclass(frozen=True)
class Row:
    """A row of a CSV file. `place` names the file and the line where it starts."""

    place: str
    fields: Mapping[str, str]


def read_rows(text: str, origin: str, required: Sequence[str], optional: Sequence[str] = ()) -> list[Row]:
    """Return the rows, with only the columns asked for. Raises DataError, also when there are none."""
    if text.lstrip().startswith("<"):
        raise DataError(f"{origin} is a web page, not a CSV file.")
    if text.startswith("version https://git-lfs"):
        raise DataError(f"{origin} is a Git LFS pointer, not the data. Run `git lfs pull` in its folder.")
    # A spreadsheet may have saved the file again with its own delimiter.
    delimiter = max(_DELIMITERS, key=text.lstrip().partition("\n")[0].count)
    records = _records(text, origin, delimiter)
    place, header = next(records, (origin, []))
    if not header:
        raise DataError(f"{origin} is empty.")
    columns = _find_columns(header, place, required, optional)
    rows = []
    for place, fields in records:
        if len(fields) != len(header):
            raise DataError(
                f"{place}: the row has {len(fields)} fields and the header {len(header)}. "
                "The file is damaged or cut off."
            )
        rows.append(Row(place, {name: fields[index] for name, index in columns.items()}))
    if not rows:
        raise DataError(f"{origin} has a header but no rows.")
    return rows


def _records(text: str, origin: str, delimiter: str) -> Iterator[tuple[str, list[str]]]:
    # A student's endless loop leaves megabytes of output in one field. The csv module has only this switch.
    csv.field_size_limit(_LARGEST_FIELD)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
    line = 1
    try:
        for fields in reader:
            if any(map(str.strip, fields)):
                yield f"{origin}, line {line}", fields
            line = reader.line_num + 1
    except csv.Error as error:
        raise DataError(f"{origin}, line {line}: {error}. The file is damaged or cut off.") from error


def _find_columns(
    header: Sequence[str], place: str, required: Sequence[str], optional: Sequence[str]
) -> dict[str, int]:
    names = [name.strip().casefold() for name in header]
    if missing := [name for name in required if name.casefold() not in names]:
        raise DataError(
            f"{place}: the header has no column {' or '.join(missing)}. "
            f"The first row must name the columns, and it starts with {header[0][:40]!r}."
        )
    if repeated := [name for name in required if names.count(name.casefold()) > 1]:
        raise DataError(f"{place}: the header has more than one column {repeated[0]}.")
    return {name: names.index(name.casefold()) for name in (*required, *optional) if name.casefold() in names}
