"""`python -m bench`: gather, measure, show and save."""

from argparse import Namespace
from collections.abc import Sequence
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

from rich.console import Console

from bench.arguments import parse_arguments
from bench.benchmark import Benchmark
from bench.compare import run_comparison
from bench.datasets.gather import Missing, gather, supplied
from bench.datasets.references import with_generated_tests
from bench.exercism import report_on_exercism
from bench.records import DataError
from bench.reliability.commands import run_claims, run_load, run_soak, run_sweep
from bench.scoring import generated
from bench.scoring.grouping import report_on_groups
from bench.scoring.llm import Llm, with_llm
from bench.scoring.model_report import report
from bench.scoring.result import Result, ablate, measure
from bench.scoring.save import save
from bench.speed import report_on_speed
from bench.speed.tools import ToolError
from bench.terminal import plain, show, show_figures
from causeline import Language, RunLevel, Settings
from causeline.cli.terminal import is_agreed_on_terminal
from causeline.config.endpoint import LlmError, find_endpoint
from causeline.core import lowest
from causeline.llm.store import Replies
from causeline.sandbox import InterpreterError, find_interpreter
from causeline.stages.model.bundle import ModelError


def main(argv: Sequence[str]) -> int:
    """Exits 0 with sound results, 1 when a stage failed, and 2 when it could not measure."""
    arguments = parse_arguments(argv)
    try:
        return _run(arguments)
    except (DataError, ModelError, LlmError, ToolError) as error:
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
    if arguments.command == "speed":
        return report_on_speed(arguments, console)
    find_interpreter(arguments.python)
    if arguments.command == "compare":
        return run_comparison(arguments, console)
    if arguments.command == "exercism":
        return report_on_exercism(arguments, console)
    if arguments.command == "groups":
        return report_on_groups(arguments, console)
    if arguments.command == "load":
        return run_load(arguments, console)
    if arguments.command == "sweep":
        return run_sweep(arguments, console)
    if arguments.command == "claims":
        return run_claims(arguments, console)
    if arguments.command == "soak":
        return run_soak(arguments, console)
    if arguments.command == "model":
        return _report_on_model(arguments, console)
    if arguments.command == "generated":
        return _report_on_generated(arguments.folder, arguments, console)
    # Read everything first, so that a mistake in the last file doesn't wait for the first to be scored.
    with Console(stderr=True).status("Getting the data"):
        gathered = list(gather(arguments))
    llm = _agreed_llm(arguments, gathered) if arguments.llm else None
    arguments.out.mkdir(parents=True, exist_ok=True)
    failed = False
    for benchmark in (item for item in gathered if not isinstance(item, Missing)):
        results = _score(benchmark, arguments, console)
        failed |= _save(results, arguments, console)
        if llm:
            failed |= _save(_score_with_llm(results, llm, console), arguments, console)
    if arguments.command == "all":
        gathered += _generated_if_possible(arguments, console)
    for missing in (item for item in gathered if isinstance(item, Missing)):
        console.print()
        console.print(plain(f"Not scored: {missing.name}", "bold yellow"))
        console.print(plain(f"{missing.reason} {missing.remedy}"), soft_wrap=True)
    return 1 if failed else 0


def _save(results: Sequence[Result], arguments: Namespace, console: Console) -> bool:
    """Save the results, and return whether any has failures."""
    for result in results:
        for path in save(result, arguments.out):
            console.print(plain(f"Wrote {path}"), soft_wrap=True)
    return any(result.failures for result in results)


def _agreed_llm(arguments: Namespace, gathered: Sequence[Benchmark | Missing]) -> Llm:
    endpoint = find_endpoint()
    programs = sum(len(item.cases) for item in gathered if not isinstance(item, Missing))
    question = (
        f"Send {programs:,} programs and Causeline's findings to {endpoint.model} at {endpoint.host}? "
        "Each may go once for every row of the results, and the daily allowance doesn't apply."
    )
    if not arguments.yes and not is_agreed_on_terminal(question, Language.ENGLISH):
        raise LlmError("declined")
    return Llm(endpoint, Replies(arguments.out / "llm-replies"), arguments.llm_jobs, arguments.llm_judge)


def _score_with_llm(results: Sequence[Result], llm: Llm, console: Console) -> list[Result]:
    with Console(stderr=True).status("Asking the LLM"):
        named = with_llm(results, llm)
    caption = f"{results[0].benchmark.data}, with {llm.endpoint.model}"
    show_figures(caption, {name: each.scores.headline for name, each in named.items()}, console)
    costs = {
        f"{name}: {part}": cost
        for name, each in named.items()
        for part, cost in each.scores.tables["LLM"].items()
    }
    show_figures("Tokens and latency", costs, console)
    for name, each in named.items():
        for failure in each.failures:
            console.print(plain(f"{name} is not sound. {failure}", "bold red"))
    return list(named.values())


def _settings(arguments: Namespace, level: RunLevel) -> Settings:
    return Settings(run=level, python=arguments.python, stages=arguments.stages, model=arguments.model)


def _score(benchmark: Benchmark, arguments: Namespace, console: Console) -> list[Result]:
    if arguments.run != RunLevel.NEVER and (arguments.tests or not arguments.ablation):
        with Console(stderr=True).status("Generating tests from the references"):
            benchmark = with_generated_tests(benchmark, _settings(arguments, arguments.run), arguments.jobs)
    if not arguments.ablation:
        results = [
            measure(benchmark, _settings(arguments, level), arguments.jobs, with_tests=with_tests)
            for level, with_tests in _rows(benchmark, arguments)
        ]
        show(results, console)
        return results
    named = ablate(benchmark, _settings(arguments, arguments.run), arguments.jobs, with_tests=arguments.tests)
    show(
        [
            named["all stages"],
            *(each for name, each in named.items() if each.failures and name != "all stages"),
        ],
        console,
    )
    ran = {True: "code was run", False: "nothing run"}
    rows = {
        f"{name} ({ran[each.description.code_was_run]})": each.scores.headline for name, each in named.items()
    }
    show_figures(f"Ablation: {benchmark.data}", rows, console)
    return list(named.values())


def _report_on_model(arguments: Namespace, console: Console) -> int:
    arguments.out.mkdir(parents=True, exist_ok=True)
    with Console(stderr=True).status("Asking the model"):
        caption, figures, paths = report(
            arguments.folder,
            arguments.split,
            _settings(arguments, arguments.run),
            arguments.out,
            arguments.jobs,
        )
    show_figures(caption, {"Causeline": figures}, console)
    for path in paths:
        console.print(plain(f"Wrote {path}"), soft_wrap=True)
    return 0


def _generated_if_possible(arguments: Namespace, console: Console) -> list[Missing]:
    """Score generated tests, or return why they can't be. A missing corpus has been reported already."""
    name = "Generated tests"
    if not (corpus := supplied(arguments, "students")):
        return []
    if arguments.run == RunLevel.NEVER:
        return [Missing(name, "They need the run stage.", "Give --run always.")]
    try:
        _report_on_generated(corpus, arguments, console)
    except generated.NoReferenceError as error:
        return [Missing(name, str(error), "Give a problem both.")]
    return []


def _report_on_generated(folder: Path, arguments: Namespace, console: Console) -> int:
    arguments.out.mkdir(parents=True, exist_ok=True)
    settings, split, limit = _settings(arguments, arguments.run), arguments.split, arguments.limit
    scored = []
    with Console(stderr=True).status("Generating tests") as status:
        for each in generated.measure(folder, split, settings, arguments.jobs, limit):
            scored.append(each)
            status.update(f"Generating tests: {len(scored):,} problems done")
    sample = f", at most {limit:,} programs a problem" if limit else ""
    caption = f"Generated tests: the student corpus, {split} split{sample}. Run level: {settings.run}."
    show_figures(caption, generated.table(scored), console)
    console.print(plain(generated.NOTE))
    path = arguments.out / f"generated-{split}{f'-{limit}' if limit else ''}.json"
    generated.save(scored, path)
    console.print(plain(f"Wrote {path}"), soft_wrap=True)
    return 0


def _rows(benchmark: Benchmark, arguments: Namespace) -> list[tuple[RunLevel, bool]]:
    """Return the run level of each measurement, and whether it gives the tests."""
    level = RunLevel(arguments.run)
    if any(case.bugs for case in benchmark.cases):
        # Such scripts all use libraries, so only the level `always` runs them.
        return [(each, False) for each in RunLevel if lowest(each, level) is each]
    if arguments.command == "pymeta" and benchmark.has_tests:
        return [(level, False), (level, True)]
    if arguments.command != "all" or level is RunLevel.NEVER:
        return [(level, arguments.tests)]
    rows = [(RunLevel.NEVER, False), (level, False)]
    return [*rows, (level, True)] if benchmark.has_tests else rows
