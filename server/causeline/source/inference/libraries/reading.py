"""The table that `read_csv` or `read_excel` gives, from the file's first rows and the call's options."""

import ast
import csv
import re
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import zip_longest
from pathlib import Path

from causeline.core import near_word
from causeline.source.inference.faults import Facts, Fault
from causeline.source.inference.libraries import workbooks
from causeline.source.inference.libraries.arguments import Call, NotUnderstoodError, labels
from causeline.source.inference.libraries.data import Cells, Data, Form, Kind, Length, Loss
from causeline.source.inference.libraries.disk import Start, start_of
from causeline.source.inference.libraries.knowledge import listed, section

SEPARATOR_OF = {"pandas.read_csv": ",", "pandas.read_table": "\t"}
_UNDERSTOOD = (
    "filepath_or_buffer sep delimiter header names usecols index_col skiprows encoding skipinitialspace "
    "low_memory engine nrows"
)
# These leave the names of the columns as they are.
_ABOUT_VALUES = (
    "dtype converters na_values keep_default_na na_filter thousands decimal parse_dates dayfirst date_format "
    "date_parser infer_datetime_format true_values false_values on_bad_lines"
)
# With these, pandas may never come to a part of the file that it couldn't read.
_PASSING_OVER = {"usecols", "skiprows", "nrows", "engine", "on_bad_lines"}
_SEPARATORS = ",;\t|"
_MOST_TEXTS = 20
_NUMBER = re.compile(r"\s*[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf(inity)?|nan)\s*", re.I | re.ASCII)


@dataclass(frozen=True)
class _Sample:
    first: list[str]
    """The row of names, or else the first row."""
    cells: list[Cells]
    count: int | None
    """The number of rows, if all were read."""
    widths: list[int]
    """The number of values in each row after `first`."""


def read_text(call: Call, path: Path | None, separator: str) -> Data:
    """Return the table, which has unknown columns if the file or an option is not understood."""
    if {"chunksize", "iterator", "squeeze"} & call.keywords.keys() or isinstance(call.option("header"), list):
        raise NotUnderstoodError
    with suppress(NotUnderstoodError, csv.Error):
        if path and path.suffix.lower() not in listed("files", "packed"):
            return _as_asked(call, _from_text(call, path, separator))
    return Data(Form.TABLE, call.node)


def read_workbook(call: Call, path: Path | None) -> Data:
    # Several sheets come as a dictionary, and several rows of names as several levels.
    is_every_sheet = ("sheet_name" in call.keywords or call.values[1:]) and not call.get("sheet_name:1")
    sheet, header = call.option("sheet_name:1", 0), call.option("header", 0)
    if is_every_sheet or type(sheet) not in (str, int) or isinstance(header, list):
        raise NotUnderstoodError
    with suppress(NotUnderstoodError):
        call.allow_only(2, f"io sheet_name usecols index_col engine {_ABOUT_VALUES}")
        # A single text in `usecols` names the sheet's own columns, as in "A:C".
        if path and not isinstance(call.option("usecols"), str):
            return _as_asked(call, _from_sheet(call, path, sheet))
    return Data(Form.TABLE, call.node)


def _from_sheet(call: Call, path: Path, wanted: str | int) -> Data:
    try:
        sheet = workbooks.first_rows(path, wanted)
    except workbooks.NoSuchSheetError as error:
        facts = {"name": repr(wanted), "sheets": ", ".join(map(repr, error.args))}
        raise Fault("ValueError", "unreadable-table", "sheet", **facts) from None
    columns = dict(zip(_unique(sheet.names), _columns_of(sheet), strict=False))
    # A later row may be longer than the first.
    return Data(Form.TABLE, call.node, columns=columns, index=(), prefixes=("Unnamed: ",), is_exact=False)


@lru_cache(maxsize=32)
def _columns_of(sheet: workbooks.Sheet) -> list[Cells]:
    columns = (values[1:] for values in zip_longest(sheet.names, *sheet.rows, fillvalue=""))
    return [Cells() if None in values else _cells(list(map(str, values))) for values in columns]


def _from_text(call: Call, path: Path, separator: str) -> Data:
    call.allow_only(1, f"{_UNDERSTOOD} {_ABOUT_VALUES}")
    separator = call.option("sep", call.option("delimiter", separator))
    skipped = call.option("skiprows", 0)
    is_sniffed = "sep" in call.keywords and not call.get("sep")
    if is_sniffed or type(skipped) is not int or skipped < 0:
        raise NotUnderstoodError
    if not isinstance(separator, str) or len(separator) != 1 or separator in '\r\n"':
        raise NotUnderstoodError
    given = labels(names) if (names := call.get("names")) else None
    header = call.option("header", None if "header" in call.keywords else "infer")
    header = header if header != "infer" else None if given else 0
    if header is not None and (type(header) is not int or header < 0):
        raise NotUnderstoodError
    start = _start(call, path)
    sample = _sample(start, separator, bool(call.option("skipinitialspace")), skipped, header)
    found = given or (list[Hashable](range(len(sample.first))) if header is None else _unique(sample.first))
    table = Data(Form.TABLE, call.node, lost=_misread(call, start, separator, found))
    if len(found) == len(sample.cells):
        columns = dict(zip(found, sample.cells, strict=True))
        return replace(table, rows=Length(sample.count), columns=columns, index=())
    if call.keywords.keys() & {"header", "names", "index_col", *_PASSING_OVER}:
        raise NotUnderstoodError
    if max(sample.widths) > max(len(found), sample.widths[0]):
        sign = _likelier_separator(start, separator, found)
        variant = "uneven" if sign == separator else "sign"
        facts: Facts = {"file": repr(path.name), "count": len(found), "most": max(sample.widths)}
        raise Fault("ParserError", "unreadable-table", variant, **facts, sign=repr(sign))
    # With longer rows than names, pandas makes an index of the first values.
    return replace(table, columns=dict.fromkeys(found, Cells()))


def _start(call: Call, path: Path) -> Start:
    encoding, file = str(call.option("encoding", "utf-8")), repr(path.name)
    try:
        start = start_of(path, encoding)
    except UnicodeError as error:
        if call.keywords.keys() & _PASSING_OVER or not isinstance(error, UnicodeDecodeError):
            raise NotUnderstoodError from None
        variant = "workbook" if path.suffix.lower() in (".xlsx", ".xls") else ""
        raise Fault("UnicodeDecodeError", "unreadable-table", variant, file=file, encoding=encoding) from None
    if not start:
        raise NotUnderstoodError
    if start.is_all and not start.text.strip("\r\n") and not call.keywords.keys() & {"names", "engine"}:
        raise Fault("EmptyDataError", "unreadable-table", "empty", file=file)
    return start


def _as_asked(call: Call, table: Data) -> Data:
    """Return the table after the options that every kind of file has."""
    dates = call.option("parse_dates", [])
    if isinstance(dates, dict) or (isinstance(dates, list) and list in map(type, dates)):
        raise NotUnderstoodError  # Several columns are joined.
    if isinstance(dates, list):
        _require(table, (name for name in dates if isinstance(name, str)), "parse_dates")
    # The engine "pyarrow" finds dates by itself.
    if call.keywords.keys() & _ABOUT_VALUES.split() or call.option("engine") == "pyarrow":
        table.blur()
    if call.keywords.keys() & {"nrows", "on_bad_lines"}:
        table = table.filtered(call.node)
    return _indexed(call, _chosen(call, table))


def _require(table: Data, names: Iterable[Hashable], option: str) -> None:
    columns = list(table.columns or ())
    for name in names:
        if not table.may_have(name):
            near = near_word(str(name), map(str, columns))
            facts = {"name": repr(name), "near": repr(near), "columns": ", ".join(map(repr, columns))}
            if (loss := table.lost.get(name)) and loss.how == "separator":
                raise Fault("ValueError", "column-not-in-file", "sign", **facts, sign=loss.detail)
            variant = "misread" if loss else "near" if near else ""
            facts["argument"] = loss.detail if loss else ""
            raise Fault("ValueError", "column-not-in-file", variant, **facts, option=option)


@lru_cache(maxsize=32)
def _sample(start: Start, separator: str, skips_spaces: bool, skipped: int, header: int | None) -> _Sample:
    rows = start.rows(separator, skips_spaces=skips_spaces)[skipped:]
    rows = [row for row in rows if len(row) > 1 or "".join(row).strip()]
    if len(rows) <= (header or 0):
        raise NotUnderstoodError
    first, body = rows[header or 0], rows[0 if header is None else header + 1 :]
    columns = [_cells(values[1:]) for values in zip_longest(first, *body, fillvalue="")]
    return _Sample(first, columns, len(body) if start.is_all and len(first) > 1 else None, [*map(len, body)])


def _cells(values: Sequence[str]) -> Cells:
    gaps = section("files")["gaps"]
    # Only some versions of pandas read "None" as a gap.
    present = [each for each in dict.fromkeys(values) if each not in gaps and each != "None"]
    texts = [each for each in present if not _NUMBER.fullmatch(each)]
    kind = None
    if {each.lower() for each in texts} & {"true", "false"}:
        return Cells()
    if present and not texts:
        kind = Kind.FRACTION if any(float(each) % 1 > 0 for each in present) else Kind.NUMBER
    elif len(texts) == len(present) > 1:
        kind = Kind.TEXT
    return Cells(kind, tuple(texts[:_MOST_TEXTS]), sum(map(values.count, gaps)))


def _unique(names: Sequence[str]) -> list[Hashable]:
    unique: dict[Hashable, int] = {}
    # A column with no name gives way to those that have one.
    for position, name in sorted(enumerate(names), key=lambda pair: not pair[1]):
        base, number = name or f"Unnamed: {position}", 0
        while (found := f"{base}.{number}" if number else base) in unique:
            number += 1
        unique[found] = position
    return sorted(unique, key=unique.__getitem__)


def _likelier_separator(start: Start, separator: str, found: Sequence[Hashable]) -> str:
    """Return the sign that the first line is full of, where that line was read as a single name."""
    sign = max(_SEPARATORS, key=start.first_line.count)
    return sign if len(found) == 1 and sign in start.first_line else separator


def _misread(call: Call, start: Start, separator: str, found: Sequence[Hashable]) -> dict[Hashable, Loss]:
    """Return the names in the file's first line that the table lacks, with the option to blame."""
    sign = _likelier_separator(start, separator, found)
    names = [name.strip().strip('"') for name in start.first_line.split(sign)]
    if sign != separator:
        return dict.fromkeys(names, Loss(call.node, "separator", repr(sign)))
    for option in ("header", "names", "skiprows", "skipinitialspace"):
        if option in call.keywords:
            loss = Loss(call.node, "misread", ast.unparse(call.keyword(option)))
            return {name: loss for name in names if name not in found}
    return {}


def _chosen(call: Call, table: Data) -> Data:
    if not (wanted := call.get("usecols")):
        return table
    columns = table.columns or {}
    names = [_by_position(name, list(columns)) for name in labels(replace(wanted, kind=None))]
    _require(table, names, "usecols")
    left_out = {name: Loss(call.node, "not-loaded") for name in columns if name not in names}
    kept = {name: cells for name, cells in columns.items() if name in names}
    return replace(table, columns=kept, lost={**table.lost, **left_out})


def _indexed(call: Call, table: Data) -> Data:
    if call.option("index_col", False) is False:
        return table
    columns = table.columns or {}
    names = [_by_position(name, list(columns)) for name in labels(call.need("index_col"))]
    if not call.get("usecols"):
        _require(table, names, "index_col")
    if any(name not in columns for name in names):
        raise NotUnderstoodError
    has_names = not any(str(name).startswith("Unnamed: ") for name in names)
    return replace(
        table,
        columns={name: cells for name, cells in columns.items() if name not in names},
        index=tuple(names) if has_names else None,
        lost={**table.lost, **dict.fromkeys(names, Loss(call.node, "index"))},
    )


def _by_position(name: Hashable, names: Sequence[Hashable]) -> Hashable:
    if isinstance(name, int) and not 0 <= name < len(names):
        raise NotUnderstoodError
    return names[name] if isinstance(name, int) else name
