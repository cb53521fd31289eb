"""`python -m bench compare`: lists the programs that two versions of Causeline diagnose differently."""

import json
import tempfile
from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from bench.compare.programs import programs
from bench.compare.sides import Answer, answers_of
from bench.records import DataError
from bench.terminal import plain

_PARTS = ("label", "lines", "words", "details")


def run_comparison(arguments: Namespace, console: Console) -> int:
    """Show and save what changed. Returns 1 if anything did, as `diff` does."""
    arguments.out.mkdir(parents=True, exist_ok=True)
    with Console(stderr=True).status("Diagnosing with both"):
        old, new = _both_answers((arguments.old, arguments.new), programs(arguments))
    changes = [(before, after) for before, after in zip(old, new, strict=True) if before != after]
    for before, after in changes[: arguments.show]:
        console.print(_side_by_side(before, after, arguments.old, arguments.new))
    counts = Counter(_changed_parts(*change)[0] for change in changes)
    breakdown = ", ".join(f"{counts[part]:,} in their {part}" for part in _PARTS if counts[part])
    console.print(f"{len(changes):,} of {len(old):,} programs differ{breakdown and ': '}{breakdown}.")
    listed = [{"old": before.model_dump(), "new": after.model_dump()} for before, after in changes]
    for name, records in (
        ("old", [each.model_dump() for each in old]),
        ("new", [each.model_dump() for each in new]),
        ("changes", listed),
    ):
        path = arguments.out / f"compare-{name}.jsonl"
        _write_jsonl(path, records)
        console.print(plain(f"Wrote {path}"), soft_wrap=True)
    return 1 if changes else 0


def _both_answers(sides: Sequence[str], records: Sequence[dict[str, object]]) -> list[list[Answer]]:
    def answers(side: str) -> list[Answer]:
        with tempfile.TemporaryDirectory() as scratch:
            _write_jsonl(given := Path(scratch, "programs.jsonl"), records)
            found = answers_of(side, given, Path(scratch))
        if [each.input for each in found] != [record["input"] for record in records]:
            raise DataError(f"{side} has answers for other programs or settings than these.")
        return found

    with ThreadPoolExecutor(len(sides)) as pool:
        return list(pool.map(answers, sides))


def _changed_parts(before: Answer, after: Answer) -> list[str]:
    return [part for part in _PARTS if getattr(before, part) != getattr(after, part)]


def _side_by_side(before: Answer, after: Answer, old: str, new: str) -> Table:
    def cell(texts: Sequence[str]) -> Text:
        return Text("\n").join(plain(line) for text in texts for line in text.split("\n"))

    table = Table(title=plain(before.id, "bold"), title_justify="left", box=box.SIMPLE_HEAD, show_lines=True)
    for heading in ("", old, new):
        table.add_column(plain(heading), overflow="fold")
    parts = _changed_parts(before, after)
    # The details change along with nearly everything else, and would bury it.
    for part in [part for part in parts if part != "details"] or parts:
        table.add_row(part, cell(getattr(before, part)), cell(getattr(after, part)))
    return table


def _write_jsonl(path: Path, records: Sequence[object]) -> None:
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="ascii")
