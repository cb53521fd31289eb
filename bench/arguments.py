"""The benchmark's command line."""

import argparse
import os
from collections.abc import Callable, Sequence
from pathlib import Path

from platformdirs import user_cache_path

from bench.datasets.corpus import SPLITS
from bench.datasets.dsdbench.files import REPOSITORY
from bench.datasets.pymeta_files import HUB, OFFICIAL_ROWS
from bench.reliability.ways import WAYS
from bench.speed import PARTS
from causeline import Depth, Language, RunLevel, Stage
from causeline.cli.arguments import add_python_option


def parse_arguments(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m bench",
        description="Score causeline.diagnose on programs with known labels. The default command is `all`.",
    )
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str, splits: Sequence[str] = SPLITS) -> argparse.ArgumentParser:
        subparser = commands.add_parser(name, help=summary, description=f"Score {summary}.")
        if splits:
            subparser.add_argument("--split", choices=splits, default="test", help="default: test")
        _add_common_options(subparser)
        return subparser

    everything = command("all", "everything that can be had, without and with execution", ("dev", "test"))
    everything.add_argument(
        "--data",
        type=_folder,
        metavar="DIR",
        help="holds any of pymeta/, pymeta-sample/, students/ and dsdbench/",
    )
    everything.set_defaults(revision=None, limit=None)
    _add_download_options(everything)

    pymeta = command("pymeta", "the official PyMETA files")
    pymeta.add_argument(
        "--revision", choices=OFFICIAL_ROWS, help="default: v1.0, or whichever --folder holds"
    )
    pymeta.add_argument("--folder", type=_folder, metavar="DIR", help="read SPLIT.csv here; download nothing")
    pymeta.add_argument("--limit", type=_count, metavar="N", help="score a seeded random sample of N rows")
    _add_download_options(pymeta)

    sample = command("pymeta-sample", "the PyMETA sample", ("dev", "test"))
    sample.add_argument("folder", type=_folder, metavar="DIR", help="holds SPLIT.jsonl")

    students = command("students", "the student corpus")
    students.add_argument("folder", type=_folder, metavar="DIR", help="holds a folder for each split")
    students.add_argument("--compiling", action="store_true", help="leave out programs with a compile error")
    students.add_argument("--causes", action="store_true", help="only wrong answers with known cause lines")
    students.add_argument(
        "--limit", type=_count, metavar="N", help="score a seeded random sample of N programs"
    )
    students.add_argument(
        "--from-reference",
        action="store_true",
        help="give only each problem's first test, and tests generated from it and the reference",
    )

    scripts = command(
        "dsdbench", "DSDBench's data-science scripts, without and with execution", ("dev", "test")
    )
    scripts.set_defaults(run=RunLevel.ALWAYS.value)
    scripts.add_argument(
        "--folder", type=_folder, metavar="DIR", help="a clone of its repository, or its files"
    )
    _add_cache_option(scripts)
    for subparser in (everything, scripts):
        subparser.add_argument(
            "--repository", default=REPOSITORY, metavar="URL", help="DSDBench's files or a mirror of them"
        )
        subparser.add_argument(
            "--llm-judge", action="store_true", help="have the LLM judge DSDBench's messages too"
        )

    suite = command("suite", "the bundled suite of Causeline's own programs", ())
    for subparser in (students, suite):
        subparser.add_argument("--tests", action="store_true", help="give the pipeline each program's tests")

    for subparser in (pymeta, sample, students, suite):
        subparser.add_argument(
            "--ablation", action="store_true", help="also without each stage, and each alone"
        )

    scoring = (everything, pymeta, sample, students, scripts, suite)
    for subparser in scoring:
        _add_llm_options(subparser)

    model = command("model", "the model's calibration, own findings, speed and size")
    model.add_argument("folder", type=_folder, metavar="DIR", help="the student corpus")
    model.set_defaults(run=RunLevel.NEVER.value)

    generated = command("generated", "the tests that are generated from a reference and one example")
    generated.add_argument("folder", type=_folder, metavar="DIR", help="the student corpus")
    generated.add_argument("--limit", type=_count, metavar="N", help="at most N programs of each problem")

    for subparser in (*scoring, model):
        subparser.add_argument(
            "--model", type=_folder, metavar="DIR", help="a model bundle to use instead of the shipped one"
        )
    for subparser in (*scoring, generated, model):
        subparser.add_argument("--jobs", type=_count, default=1, metavar="N", help="processes (default: 1)")

    _add_reliability_commands(commands.add_parser)
    _add_exercism_options(commands.add_parser("exercism", help="test files, on Exercism's Python track"))
    _add_groups_options(commands.add_parser("groups", help="the class report's groups of wrong answers"))
    _add_compare_options(commands.add_parser("compare", help="what two versions diagnose differently"))
    _add_speed_options(commands.add_parser("speed", help="times and memory, beside other tools'"))

    if not argv or (argv[0].startswith("-") and argv[0] not in ("-h", "--help")):
        argv = ["all", *argv]
    arguments, extra = parser.parse_known_args(argv)
    if extra:
        advice = ". Put the command before its options" if set(extra) & set(commands.choices) else ""
        parser.error(f"unrecognized arguments: {' '.join(extra)}{advice}")
    if arguments.command in ("sweep", "claims", "soak", "load", "speed", "compare", "exercism", "groups"):
        return arguments
    if arguments.llm_judge and not arguments.llm:
        parser.error("--llm-judge needs --llm")
    if arguments.llm and arguments.ablation:
        parser.error("--llm can't be combined with --ablation")
    if Stage.RUN not in arguments.stages:
        arguments.run = RunLevel.NEVER
    if arguments.command == "generated" and arguments.run == RunLevel.NEVER:
        parser.error("generated needs the run stage, at --run safe or --run always")
    if arguments.tests and arguments.from_reference:
        parser.error("--from-reference can't be combined with --tests")
    arguments.tests |= arguments.from_reference
    if arguments.tests and arguments.run == RunLevel.NEVER:
        option = "--from-reference" if arguments.from_reference else "--tests"
        parser.error(f"{option} needs the run stage, at --run safe or --run always")
    return arguments


def _add_groups_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=_folder, metavar="DIR", help="the student corpus")
    parser.add_argument("--split", choices=SPLITS, default="dev", help="default: dev")
    parser.add_argument("--limit", type=_count, default=300, metavar="N", help="programs (default: 300)")
    parser.add_argument("--jobs", type=_count, default=1, metavar="N", help="processes (default: 1)")
    parser.add_argument("--python", type=Path, metavar="PATH", help="the Python that runs the programs")
    parser.add_argument(
        "--out", type=Path, default=Path("bench-results"), metavar="DIR", help="for the report"
    )


def _add_reliability_commands(add_parser: Callable[..., argparse.ArgumentParser]) -> None:
    sweep = add_parser("sweep", help="internal errors on every program of the corpora, and on prefixes")
    sweep.add_argument("folder", type=_folder, metavar="DIR", help="holds students/, pymeta-sample/ or both")
    sweep.add_argument(
        "--prefixes",
        type=_count,
        default=300,
        metavar="N",
        help="type N programs line by line (default: 300)",
    )
    sweep.add_argument("--split", action="append", choices=SPLITS, help="may be repeated (default: all)")
    sweep.add_argument("--limit", type=_count, metavar="N", help="draw only N programs")
    sweep.add_argument("--way", action="append", choices=WAYS, help="only this way; may be repeated")
    sweep.add_argument("--seed", type=int, default=0, metavar="N", help="for drawing the ways (default: 0)")
    add_python_option(sweep)

    claims = add_parser("claims", help="false claims in the findings on every program of the corpora")
    claims.add_argument("folder", type=_folder, metavar="DIR", help="holds students/, pymeta-sample/ or both")
    claims.add_argument("--split", action="append", help="may be repeated (default: dev and test)")
    claims.add_argument("--limit", type=_count, metavar="N", help="draw only N programs")
    add_python_option(claims)

    soak = add_parser("soak", help="a long sitting in an editor, with workers killed along the way")
    soak.add_argument("--edits", type=_count, default=10_000, metavar="N", help="default: 10000")
    soak.add_argument("--files", type=_count, default=20, metavar="N", help="default: 20")
    soak.set_defaults(python=None)

    load = add_parser("load", help="diagnoses of wrong answers that change when the computer is busy")
    load.add_argument("folder", type=_folder, metavar="DIR", help="the student corpus")
    load.add_argument("--split", action="append", help="may be repeated (default: dev and test)")
    load.add_argument("--limit", type=_count, default=150, metavar="N", help="programs (default: 150)")
    load.add_argument("--busy", type=_count, default=8, metavar="N", help="busy processes (default: 8)")
    load.set_defaults(python=None)


def _add_exercism_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=_folder, metavar="DIR", help="a clone of the track")
    parser.add_argument(
        "--mutants", type=_count, default=2, metavar="N", help="of each exercise (default: 2)"
    )
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="for drawing them (default: 0)")
    parser.add_argument("--jobs", type=_count, default=1, metavar="N", help="processes (default: 1)")
    parser.add_argument("--out", type=Path, default=Path("bench-results"), metavar="DIR")
    add_python_option(parser)


def _add_common_options(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(
        tests=False, from_reference=False, ablation=False, llm=False, llm_judge=False, model=None
    )
    _add_run_options(parser)
    add = parser.add_argument
    add("--stages", type=_stages, default=frozenset(Stage), help=f"default: {','.join(Stage)}")
    _add_out_option(parser)


def _add_run_options(parser: argparse.ArgumentParser) -> None:
    levels = [level.value for level in RunLevel]
    parser.add_argument(
        "--run", choices=levels, default="safe", help="which programs to run (default: %(default)s)"
    )
    add_python_option(parser)


def _add_compare_options(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "List the programs that two versions diagnose differently. A version is a commit, a checkout, "
        "a Python or virtual environment that has Causeline, or the .jsonl answers that a comparison saved."
    )
    add = parser.add_argument
    add("old", metavar="OLD", help="a version, such as HEAD")
    add("new", metavar="NEW", help="a version, such as . for this checkout as it is")
    add("folder", type=_folder, metavar="DIR", help="programs, the student corpus or the PyMETA sample")
    add("--split", choices=SPLITS, default="dev", help="of a corpus (default: dev)")
    add("--tests", action="store_true", help="give each program of the corpus its tests")
    add("--limit", type=_count, metavar="N", help="compare a seeded random sample of N programs")
    _add_run_options(parser)
    add("--language", choices=[language.value for language in Language], help="default: the course's, or en")
    add("--depth", choices=[depth.value for depth in Depth], help="default: the course's, or explain")
    add(
        "--trial-seconds",
        type=float,
        default=0.0,
        metavar="N",
        help="time for trial edits, whose results vary with the machine's load (default: 0)",
    )
    add("--show", type=_count, default=20, metavar="N", help="changes to print; all are saved (default: 20)")
    _add_out_option(parser)


def _add_speed_options(parser: argparse.ArgumentParser) -> None:
    parser.description = "Measure times and memory, beside those of basedpyright, ty and pylint."
    add = parser.add_argument
    add("--parts", nargs="+", choices=PARTS, default=PARTS, help="default: all")
    add("--tools", type=_folder, metavar="DIR", help="holds the other tools' programs (default: PATH)")
    add("--corpus", type=_folder, metavar="DIR", help="the student corpus (default: the bundled suite)")
    add("--split", choices=SPLITS, default="test", help="default: test")
    add(
        "--limit", type=_count, default=1000, metavar="N", help="check a sample of N programs (default: 1000)"
    )
    add("--edits", type=_count, default=20, metavar="N", help="of each program (default: 20)")
    add("--typing-seconds", type=_count, default=60, metavar="N", help="of each session (default: 60)")
    add("--megabytes", type=_count, default=200, metavar="N", help="of the large table (default: 200)")
    add(
        "--sizes",
        type=_count,
        nargs="+",
        default=(100, 1000, 10_000),
        metavar="N",
        help="numbers of lines and of files (default: 100 1000 10000)",
    )
    _add_out_option(parser)


def _add_llm_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--llm", action="store_true", help="also with escalation to $CAUSELINE_LLM_URL, and that LLM alone")
    add("--llm-jobs", type=_count, default=4, metavar="N", help="questions at once (default: 4)")
    add("--yes", action="store_true", help="agree to sending the programs to the LLM")


def _add_download_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    hub = os.environ.get("HF_ENDPOINT") or HUB
    add("--hub", default=hub, metavar="URL", help="Hugging Face or a mirror of it (default: $HF_ENDPOINT)")
    add("--multi-error", metavar="FILE_OR_URL", help="the multi-error labels (default: PyMETA's repository)")
    _add_cache_option(parser)


def _add_cache_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--cache",
        type=Path,
        default=user_cache_path("causeline") / "bench",
        metavar="DIR",
        help="for downloads",
    )


def _add_out_option(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, default=Path("bench-results"), metavar="DIR", help="default: bench-results")


def _folder(text: str) -> Path:
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"{text!r} is not a folder")
    return Path(text)


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of at least 1")
    return int(text)


def _stages(text: str) -> frozenset[Stage]:
    try:
        return frozenset(Stage(name.strip()) for name in text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a list out of {','.join(Stage)}") from None
