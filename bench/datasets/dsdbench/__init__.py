"""DSDBench: data-science scripts with one bug or several, scored on cause, effect, type and message."""

from collections.abc import Iterator, Sequence

from bench.benchmark import Benchmark, Case, Table
from bench.datasets.dsdbench.files import QUESTIONS_NAME, TABLES_NAME, Files
from bench.datasets.dsdbench.scoring import score_multi, score_single

_OFFICIAL_SINGLE_BUGS = 741
_PUBLISHED: Table = {
    "GPT-4o, no execution": {"cause": 39.0, "effect": 34.3, "type": 30.6, "message": 31.4},
    "DeepSeek-V3, no execution": {"cause": 48.3, "effect": 34.5, "type": 35.9, "message": 34.7},
}
_MESSAGES = (
    "A message is right if its first line is the recorded one, apart from case, spacing and Python's "
    "'Did you mean'. The official scoring has an LLM judge it instead."
)
_ADJUSTED = (
    "The adjusted cause also accepts the crashing line for natural bugs, where DSDBench calls that "
    "line the cause."
)
_NETWORK = "Scripts that download their data are stopped by the guards, and stay in the totals as misses."


def benchmarks(files: Files, caveats: Sequence[str] = ()) -> Iterator[Benchmark]:
    """Yield the single-bug and multi-bug benchmarks. `caveats` are outside reasons to doubt the figures."""
    name = f"dsdbench-{files.split}" if files.split else "dsdbench"
    data = f"DSDBench, {files.split} split" if files.split else "DSDBench"
    caveats = [*caveats, *_lack_of_tables(files)]
    has_origins = all(case.source for case in files.single)
    yield Benchmark(
        name=f"{name}-single",
        data=f"{data}, single bugs",
        origin=files.origin,
        cases=files.single,
        score=score_single,
        published=_PUBLISHED,
        not_comparable=[*_departures(files.single), *caveats],
        notes=[
            "The published models ran nothing, but saw the question too: hold them against the rows at "
            "levels never and safe, which run no such script. Causeline sees only the script and "
            "its table, whose first rows it may read at any level, which those models could not.",
            _tables_given(files.single),
            *[_ADJUSTED] * has_origins,
            _MESSAGES,
            _NETWORK,
        ],
    )
    yield Benchmark(
        name=f"{name}-multi",
        data=f"{data}, scripts with several bugs",
        origin=files.origin,
        cases=files.multi,
        score=score_multi,
        notes=[
            "Causes named: the share of bugs whose cause line is among the first n + 1 findings, for n bugs. "
            "The other columns are all or nothing: the count and every bug must be right.",
            _tables_given(files.multi),
            *caveats,
        ],
    )


def _tables_given(cases: Sequence[Case]) -> str:
    return f"Scripts with a table beside them: {sum(bool(case.files) for case in cases):,} of {len(cases):,}."


def _lack_of_tables(files: Files) -> Iterator[str]:
    if not any(case.files for case in (*files.single, *files.multi)):
        yield (
            f"No table was found for any script in {files.origin}, so each one that reads a table fails "
            f"there. Give --folder a clone of DSDBench's repository, or put {TABLES_NAME}/ and "
            f"{QUESTIONS_NAME} beside the annotations."
        )


def _departures(cases: Sequence[Case]) -> Iterator[str]:
    if len(cases) != _OFFICIAL_SINGLE_BUGS:
        yield f"They are for all {_OFFICIAL_SINGLE_BUGS} official bugs, and this file has {len(cases):,}."
