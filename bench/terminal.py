"""Shows results as tables on a terminal."""

from collections.abc import Mapping, Sequence

from rich import box
from rich.console import Console
from rich.panel import Panel
from rich.table import Table as RichTable
from rich.text import Text

from bench.benchmark import Table
from bench.scoring.result import Result
from causeline.core.words import printable

_FAILURES_SHOWN = 8
_ROOM_FOR_NAMES = 22


def plain(text: str, style: str = "") -> Text:
    """Wrap text from a data file or a path, so that neither rich nor the terminal interprets it."""
    return Text(printable(text), style=style)


def show(results: Sequence[Result], console: Console) -> None:
    """Print one benchmark's results: a row each in the headline, and then each one's tables."""
    benchmark = results[0].benchmark
    console.print()
    console.print(plain(benchmark.data, "bold underline"))
    ours = {f"Causeline, {result.description.conditions}": result.scores.headline for result in results}
    baselines = {name: row for result in results for name, row in result.scores.baselines.items()}
    published = {f"{name} (published)": figures for name, figures in benchmark.published.items()}
    _print_table("", ours | baselines | published, console)
    if benchmark.not_comparable:
        reasons = " ".join(benchmark.not_comparable)
        console.print(plain(f"Not comparable with the published figures. {reasons}", "bold yellow"))
    for note in benchmark.notes:
        console.print(plain(note))
    for result in results:
        console.print()
        console.print(plain(result.description.setup, "bold"))
        for heading, table in result.scores.tables.items():
            _print_table(heading, table, console)
        if result.failures:
            console.print(_failure_panel(result))


def show_figures(caption: str, rows: Table, console: Console) -> None:
    console.print()
    console.print(plain(caption, "bold underline"))
    _print_table("", rows, console)


def _print_table(heading: str, rows: Table, console: Console) -> None:
    """Print a table, in several parts if it is too wide: rich would cut off its last figures."""
    parts: list[list[str]] = [[]]
    for column in dict.fromkeys(column for figures in rows.values() for column in figures):
        width = sum(_least_width(each) + 2 for each in (*parts[-1], column))
        if parts[-1] and _ROOM_FOR_NAMES + width > console.width:
            parts.append([])
        parts[-1].append(column)
    for columns in parts:
        console.print(_table(heading, rows, columns))


def _least_width(column: str) -> int:
    return max(map(len, column.split()))


def _table(heading: str, rows: Table, columns: Sequence[str]) -> RichTable:
    table = RichTable(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    table.add_column(heading, overflow="fold")
    for column in columns:
        table.add_column(column, justify="right", min_width=_least_width(column))
    for name, figures in rows.items():
        table.add_row(plain(name), *(_figure(figures, column) for column in columns))
    return table


def _figure(figures: Mapping[str, float | None], column: str) -> str:
    value = figures.get(column)
    if value is None:
        return "-"
    return f"{value:,}" if isinstance(value, int) else f"{value:.1f}"


def _failure_panel(result: Result) -> Panel:
    lines = list(result.failures[:_FAILURES_SHOWN])
    if more := len(result.failures) - len(lines):
        lines.append(f"The JSON result has {more:,} more.")
    title = "A STAGE FAILED: these figures do not measure the stages named"
    return Panel(Text("\n").join(map(plain, lines)), title=title, style="bold red")
