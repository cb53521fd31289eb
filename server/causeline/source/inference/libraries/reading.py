"""The table that `read_csv` gives, from the file's first rows and the call's options."""

import ast
import csv
import re
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import zip_longest
from pathlib import Path

from causeline.core import near_word
from causeline.source.inference.faults import Fault
from causeline.source.inference.libraries.arguments import Call, NotUnderstoodError, labels, literal
from causeline.source.inference.libraries.data import Cells, Data, Form, Kind, Length, Loss
from causeline.source.inference.libraries.disk import Disk, Start, start_of
from causeline.source.inference.libraries.knowledge import matches, section
from causeline.source.queries import called

_UNDERSTOOD = (
    "filepath_or_buffer sep delimiter header names usecols index_col skiprows encoding skipinitialspace "
    "low_memory engine nrows"
)
# These leave the names of the columns as they are.
_ABOUT_VALUES = (
    "dtype converters na_values keep_default_na na_filter thousands decimal parse_dates dayfirst date_format "
    "date_parser infer_datetime_format true_values false_values on_bad_lines"
)
_SEPARATORS = ",;\t|"
_MOST_TEXTS = 20
_NUMBER = re.compile(r"\s*[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf(inity)?|nan)\s*", re.IGNORECASE)


def file_to_read(call: Call, disk: Disk, earlier: Sequence[ast.Call], foreign: set[str]) -> Path | None:
    """Return the file that a call reads, if it is known. Raises a Fault if there is none.

    `earlier` are calls that may have been made before, and `foreign` the names from unknown modules.
    """
    first = call.get("filepath_or_buffer:0") or call.get("io") or call.need("fname")
    if not isinstance(name := literal(first), str) or not name:
        return None
    if any(_may_make(node, name) for node in earlier):
        return None
    if disk.lacks(name) and not any(_first_name(node) in foreign for node in earlier):
        # NumPy also tries the name with the ending of a packed file.
        others = disk.neighbours(name)
        if not any(each.startswith(f"{name}.") for each in others) or called(call.node).startswith("read_"):
            moved = (each for each in others if Path(each).name == Path(name).name)
            near = next(moved, None) or near_word(name, others)
            facts = {"name": repr(name), "near": repr(near)}
            raise Fault("FileNotFoundError", "data-file-missing", "near" if near else "", **facts).about(name)
    return disk.find(name)


def may_touch_files(call: ast.Call, foreign: set[str]) -> bool:
    return _may_make(call, "") or _first_name(call) in foreign


def _first_name(call: ast.Call) -> str:
    node = call.func
    while isinstance(node, ast.Attribute):
        node = node.value
    return getattr(node, "id", "")


def _may_make(call: ast.Call, name: str) -> bool:
    """Whether a call might write the file, or change where it is looked for."""
    function = called(call)
    if matches("files", "changers", function) or _first_name(call) in ("shutil", "subprocess"):
        return True
    if function == "open":
        modes = [*call.args[1:2], *(each.value for each in call.keywords if each.arg == "mode")]
        is_writing = any(getattr(mode, "value", None) not in ("r", "rb", "rt") for mode in modes)
        # A path's own `open` has the mode first.
        if isinstance(call.func, ast.Attribute) or not is_writing:
            return isinstance(call.func, ast.Attribute)
    elif (_first_name(call), function) in (("os", "rename"), ("os", "replace")):
        return True
    elif not matches("files", "makers", function):
        return False
    match call.args:
        case [ast.Constant(str(target)), *_] if not function.startswith("write"):
            return Path(name).stem.casefold() in target.casefold()
    return True


def read_table(call: Call, path: Path | None, separator: str) -> Data:
    """Return the table, which has unknown columns if the file or an option is not understood."""
    if {"chunksize", "iterator", "squeeze"} & call.keywords.keys() or isinstance(call.option("header"), list):
        raise NotUnderstoodError
    try:
        return _read(call, path, separator) if path else Data(Form.TABLE, call.node)
    except (NotUnderstoodError, csv.Error):
        return Data(Form.TABLE, call.node)


def _read(call: Call, path: Path, separator: str) -> Data:
    call.allow_only(1, f"{_UNDERSTOOD} {_ABOUT_VALUES}")
    separator = call.option("sep", call.option("delimiter", separator))
    skipped, dates = call.option("skiprows", 0), call.option("parse_dates", [])
    start = start_of(path, str(call.option("encoding", "utf-8")))
    is_sniffed = "sep" in call.keywords and not call.get("sep")
    joins_columns = isinstance(dates, dict) or (isinstance(dates, list) and list in map(type, dates))
    if not start or is_sniffed or joins_columns or type(skipped) is not int or skipped < 0:
        raise NotUnderstoodError
    if not isinstance(separator, str) or len(separator) != 1 or separator in '\r\n"':
        raise NotUnderstoodError
    given = labels(names) if (names := call.get("names")) else None
    header = call.option("header", None if "header" in call.keywords else "infer")
    header = header if header != "infer" else None if given else 0
    if header is not None and (type(header) is not int or header < 0):
        raise NotUnderstoodError
    first, cells, count = _sample(start, separator, bool(call.option("skipinitialspace")), skipped, header)
    found = given or (list[Hashable](range(len(cells))) if header is None else _unique(first))
    # With longer rows than names, pandas makes an index of the first values.
    if len(found) != len(cells):
        raise NotUnderstoodError
    table = Data(Form.TABLE, call.node, Length(count), columns=dict(zip(found, cells, strict=True)), index=())
    table.lost = _misread(call, start, separator, found)
    if call.keywords.keys() & _ABOUT_VALUES.split():
        table.blur()
    if call.keywords.keys() & {"nrows", "on_bad_lines"}:
        table = table.filtered(call.node)
    return _indexed(call, _chosen(call, table))


@lru_cache(maxsize=32)
def _sample(
    start: Start, separator: str, skips_spaces: bool, skipped: int, header: int | None
) -> tuple[list[str], list[Cells], int | None]:
    """Return the row of names, what each column holds, and the number of rows if all were read."""
    rows = start.rows(separator, skips_spaces=skips_spaces)[skipped:]
    rows = [row for row in rows if len(row) > 1 or "".join(row).strip()]
    if len(rows) <= (header or 0):
        raise NotUnderstoodError
    first, body = rows[header or 0], rows[0 if header is None else header + 1 :]
    columns = [_cells(values[1:]) for values in zip_longest(first, *body, fillvalue="")]
    return first, columns, len(body) if start.is_all and len(first) > 1 else None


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
    unique: dict[Hashable, None] = {}
    for position, name in enumerate(names):
        base, number = name or f"Unnamed: {position}", 0
        while (found := f"{base}.{number}" if number else base) in unique:
            number += 1
        unique[found] = None
    return list(unique)


def _misread(call: Call, start: Start, separator: str, found: Sequence[Hashable]) -> dict[Hashable, Loss]:
    """Return the names in the file's first line that the table lacks, with the option to blame."""
    line = start.text.lstrip("\r\n").partition("\n")[0]
    sign = max(_SEPARATORS, key=line.count) if len(found) == 1 else separator
    names = [name.strip().strip('"') for name in line.split(sign)]
    if sign != separator and len(names) > 1:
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
    for name in names:
        if name not in columns:
            near = near_word(str(name), map(str, columns))
            facts = {"name": repr(name), "near": repr(near), "columns": ", ".join(map(repr, columns))}
            raise Fault("ValueError", "column-not-in-file", "near" if near else "", **facts)
    left_out = {name: Loss(call.node, "not-loaded") for name in columns if name not in names}
    kept = {name: cells for name, cells in columns.items() if name in names}
    return replace(table, columns=kept, lost={**table.lost, **left_out})


def _indexed(call: Call, table: Data) -> Data:
    if call.option("index_col", False) is False:
        return table
    columns = table.columns or {}
    names = [_by_position(name, list(columns)) for name in labels(call.need("index_col"))]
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
