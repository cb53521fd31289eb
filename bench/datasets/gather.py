"""Finding the benchmarks that a command asks for."""

from argparse import Namespace
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.benchmark import Benchmark
from bench.datasets import dsdbench, pymeta, pymeta_files, pymeta_sample, students, suite
from bench.datasets.dsdbench import files as dsdbench_files
from bench.datasets.dsdbench.libraries import version_caveats
from bench.datasets.pymeta_files import MULTI_ERROR_NAME, MULTI_ERROR_URL, Split
from bench.records import DataError
from causeline import RunLevel

_DSDBENCH_REMEDY = (
    "Put its files in a folder, as bench/README.md describes, and run "
    "`python -m bench dsdbench --folder DIR`, or name a mirror with --repository."
)


@dataclass(frozen=True)
class Missing:
    """Data that could not be had, which need not stop the rest."""

    name: str
    reason: str
    remedy: str


class _NotDownloadedError(DataError):
    """The official files are out of reach, as they are offline."""


def gather(arguments: Namespace) -> Iterator[Benchmark | Missing]:
    """Yield the benchmarks asked for. Raises DataError if data that the command line names is unusable."""
    match arguments.command:
        case "all":
            yield from _everything(arguments)
        case "pymeta":
            yield from _pymeta(arguments, arguments.folder, [arguments.folder] if arguments.folder else [])
        case "pymeta-sample":
            yield pymeta_sample.load(arguments.folder, arguments.split)
        case "students":
            yield students.load(
                arguments.folder,
                arguments.split,
                compiling=arguments.compiling,
                with_causes=arguments.causes,
                from_reference=arguments.from_reference,
                limit=arguments.limit,
            )
        case "dsdbench":
            caveats = _library_caveats(arguments)
            yield from dsdbench.benchmarks(_dsdbench_files(arguments, arguments.folder), caveats)
        case "suite":
            yield suite.load()


def supplied(arguments: Namespace, name: str) -> Path | None:
    """Return the folder with this name under `--data`, if it is there."""
    return arguments.data / name if arguments.data and (arguments.data / name).is_dir() else None


def _everything(arguments: Namespace) -> Iterator[Benchmark | Missing]:
    official, sample, corpus = (supplied(arguments, name) for name in ("pymeta", "pymeta-sample", "students"))
    split = arguments.split
    absent = f"It is not in {arguments.data}." if arguments.data else "It can't be downloaded."
    try:
        yield from _pymeta(arguments, official, [folder for folder in (official, sample) if folder])
    except _NotDownloadedError as error:
        yield Missing("PyMETA", str(error.__cause__), _pymeta_remedy(split))
    if sample:
        yield pymeta_sample.load(sample, split)
    else:
        yield Missing("The PyMETA sample", absent, f"Give --data DIR, with DIR/pymeta-sample/{split}.jsonl.")
    if corpus:
        yield students.load(corpus, split)
    else:
        remedy = f"Give --data DIR, with problems.jsonl and submissions.jsonl in DIR/students/{split}/."
        yield Missing("The student corpus", absent, remedy)
    yield from _dsdbench_if_possible(arguments, supplied(arguments, "dsdbench"))
    yield suite.load()


def _dsdbench_if_possible(arguments: Namespace, folder: Path | None) -> Iterator[Benchmark | Missing]:
    try:
        files = _dsdbench_files(arguments, folder)
    except _NotDownloadedError as error:
        yield Missing("DSDBench", str(error.__cause__), _DSDBENCH_REMEDY)
        return
    try:
        caveats = _library_caveats(arguments)
    except DataError as error:
        yield Missing("DSDBench", str(error), "Or give --run never.")
        return
    yield from dsdbench.benchmarks(files, caveats)
    if arguments.run == RunLevel.SAFE:
        yield Missing("DSDBench with execution", "Its scripts use libraries.", "Give --run always.")


def _library_caveats(arguments: Namespace) -> list[str]:
    if arguments.run == RunLevel.NEVER:
        return []
    try:
        return version_caveats(arguments.python)
    except DataError as error:
        if arguments.run == RunLevel.ALWAYS:
            raise
        return [str(error)]  # No script is run, but the libraries are still asked what they have.


def _dsdbench_files(arguments: Namespace, folder: Path | None) -> dsdbench_files.Files:
    if folder:
        return dsdbench_files.read_folder(folder, arguments.split)
    try:
        return dsdbench_files.download(arguments.repository, arguments.cache)
    except DataError as error:
        raise _NotDownloadedError(f"{error} {_DSDBENCH_REMEDY}") from error


def _pymeta(arguments: Namespace, folder: Path | None, nearby: list[Path]) -> Iterator[Benchmark | Missing]:
    split = pymeta_files.read_split(folder, arguments.split) if folder else _download_split(arguments)
    if arguments.revision not in (None, split.revision):
        raise DataError(f"{split.origin} has the columns of {split.revision}, not of {arguments.revision}.")
    yield pymeta.single_error(split, arguments.split, arguments.limit)

    name = "PyMETA's multi-error subset"
    if (split.revision, arguments.split) != (pymeta.PUBLISHED_REVISION, pymeta.PUBLISHED_SPLIT):
        yield Missing(name, "It is part of the test split of v1.0.", "Score that split to get it.")
        return
    copies = [
        path
        for place in nearby
        for path in (place / MULTI_ERROR_NAME, place / "annotation" / MULTI_ERROR_NAME)
    ]
    source = arguments.multi_error or next((str(path) for path in copies if path.is_file()), None)
    remedy = f"Save {MULTI_ERROR_URL} and give it as --multi-error FILE."
    if folder and not source:
        yield Missing(name, f"There is no {MULTI_ERROR_NAME} in {folder}.", remedy)
        return
    try:
        yield pymeta.multi_error(
            split, pymeta_files.get_annotations(source or MULTI_ERROR_URL, arguments.cache)
        )
    except DataError as error:
        if arguments.multi_error:
            raise
        yield Missing(name, str(error), remedy)


def _download_split(arguments: Namespace) -> Split:
    revision = arguments.revision or pymeta.PUBLISHED_REVISION
    try:
        return pymeta_files.download_split(arguments.hub, revision, arguments.split, arguments.cache)
    except DataError as error:
        raise _NotDownloadedError(f"{error} {_pymeta_remedy(arguments.split)}") from error


def _pymeta_remedy(split: str) -> str:
    return (
        f"Put {split}.csv of the Hugging Face data set CircleCat/pymeta in a folder and run "
        "`python -m bench pymeta --folder DIR`, or name a mirror with --hub or HF_ENDPOINT."
    )
