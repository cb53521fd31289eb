"""`python -m bench`: gather, measure, show and save."""

from argparse import Namespace
from collections.abc import Sequence
from concurrent.futures.process import BrokenProcessPool

from rich.console import Console

from bench.arguments import parse_arguments
from bench.benchmark import Benchmark
from bench.gather import Missing, gather
from bench.records import DataError
from bench.result import measure
from bench.save import save
from bench.terminal import plain, show
from causeline import RunLevel, Settings
from causeline.run.guarded import InterpreterError, find_interpreter


def main(argv: Sequence[str]) -> int:
    """Exits 0 with sound results, 1 when a stage failed, and 2 when it could not measure."""
    arguments = parse_arguments(argv)
    try:
        return _run(arguments)
    except DataError as error:
        problem = str(error)
    except InterpreterError as error:
        problem = f"Can't use --python: {error}"
    except BrokenProcessPool:
        problem = "A worker process died, perhaps for lack of memory. Try fewer --jobs."
    except OSError as error:
        problem = f"Can't use {error.filename}: {error.strerror}." if error.filename else str(error)
    except KeyboardInterrupt:
        return 130
    Console(stderr=True).print(plain(problem, "red"), soft_wrap=True)
    return 2


def _run(arguments: Namespace) -> int:
    console = Console()
    find_interpreter(arguments.python)
    # Read everything first, so that a mistake in the last file doesn't wait for the first to be scored.
    with Console(stderr=True).status("Getting the data"):
        gathered = list(gather(arguments))
    arguments.out.mkdir(parents=True, exist_ok=True)
    failed = False
    for benchmark in (item for item in gathered if not isinstance(item, Missing)):
        results = []
        for level, with_tests in _rows(benchmark, arguments):
            settings = Settings(
                run=level, python=arguments.python, stages=arguments.stages, model=arguments.model
            )
            results.append(measure(benchmark, settings, arguments.jobs, with_tests=with_tests))
        show(results, console)
        for result in results:
            for path in save(result, arguments.out):
                console.print(plain(f"Wrote {path}"), soft_wrap=True)
            failed |= bool(result.failures)
    for missing in (item for item in gathered if isinstance(item, Missing)):
        console.print()
        console.print(plain(f"Not scored: {missing.name}", "bold yellow"))
        console.print(plain(f"{missing.reason} {missing.remedy}"), soft_wrap=True)
    return 1 if failed else 0


def _rows(benchmark: Benchmark, arguments: Namespace) -> list[tuple[RunLevel, bool]]:
    """The level of each measurement, and whether it gives the tests."""
    level = RunLevel(arguments.run)
    if any(case.bugs for case in benchmark.cases):
        # Such scripts all use libraries, so only the level `always` runs them.
        return [(RunLevel.NEVER, False), *[(level, False)] * (level is RunLevel.ALWAYS)]
    if arguments.command != "all" or level is RunLevel.NEVER:
        return [(level, arguments.tests)]
    rows = [(RunLevel.NEVER, False), (level, False)]
    return [*rows, (level, True)] if benchmark.has_tests else rows
