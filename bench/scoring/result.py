"""Measuring a benchmark under some settings, and saying what was measured."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from rich.console import Console
from rich.progress import track

from bench.benchmark import Benchmark, Case, Outcome, Scores, without_tests
from bench.scoring import fallbacks
from bench.scoring.predict import predict_all
from causeline import RunLevel, Settings, Stage
from causeline.sandbox import find_interpreter

# Listed this way round so that a new stage counts as running code until it is known not to.
_STAGES_THAT_ONLY_READ = frozenset({Stage.SYNTAX, Stage.RULES, Stage.MODEL})


@dataclass(frozen=True, kw_only=True)
class Description:
    """What the table, the JSON and the picture all say of a result."""

    data: str
    origin: str
    programs: int
    stages: tuple[Stage, ...]
    model: Path | None
    run: RunLevel
    tests_given: bool
    python: str
    code_was_run: bool
    causeline_version: str

    @property
    def conditions(self) -> str:
        return f"run {self.run}, {'with' if self.tests_given else 'no'} tests"

    @property
    def setup(self) -> str:
        model = f" Model: {self.model}." if self.model else ""
        run = "Code was run" if self.code_was_run else "No code was run"
        return (
            f"{self.programs:,} programs. Stages: {', '.join(self.stages)}.{model} {run}. "
            f"Level: {self.run}. Tests: {'given' if self.tests_given else 'not given'}. Python {self.python}."
        )


@dataclass(frozen=True, kw_only=True)
class Result:
    """One measurement. With any `failures`, the scores are not those of the stages that are described."""

    benchmark: Benchmark
    description: Description
    scores: Scores
    outcomes: Sequence[Outcome]
    failures: Sequence[str]


def measure(benchmark: Benchmark, settings: Settings, jobs: int = 1, *, with_tests: bool = False) -> Result:
    stages = settings.stages & _STAGES_THAT_ONLY_READ if settings.run is RunLevel.NEVER else settings.stages
    each_settings = [_settings_for(case, settings, with_tests) for case in benchmark.cases]
    console = Console(stderr=True)
    predictions = track(
        predict_all(benchmark.cases, each_settings, jobs),
        description=benchmark.name,
        total=len(benchmark.cases),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    outcomes = list(zip(benchmark.cases, predictions, strict=True))
    answered = {stage for _, prediction in outcomes for stage in prediction.stages}
    description = Description(
        data=benchmark.data,
        origin=benchmark.origin,
        programs=len(outcomes),
        stages=tuple(stage for stage in Stage if stage in stages),
        model=settings.model if Stage.MODEL in settings.stages else None,
        run=settings.run,
        tests_given=with_tests and benchmark.has_tests,
        python=".".join(map(str, find_interpreter(settings.python).version)),
        code_was_run=bool(answered - _STAGES_THAT_ONLY_READ),
        causeline_version=version("causeline"),
    )
    notices = Counter(notice for _, prediction in outcomes for notice in prediction.notices)
    failures = [
        *(
            f"The {stage} stage answered on no program."
            for stage in description.stages
            # The cause stage has nothing to answer where no run fails.
            if stage not in answered and stage is not Stage.CAUSE
        ),
        *(f"On {count:,} of {len(outcomes):,} programs: {notice}" for notice, count in notices.most_common()),
    ]
    scores = benchmark.score(outcomes)
    return Result(
        benchmark=benchmark,
        description=description,
        scores=replace(scores, tables={**scores.tables, **fallbacks.tables(outcomes)}),
        outcomes=outcomes,
        failures=failures,
    )


def _settings_for(case: Case, settings: Settings, with_tests: bool) -> Settings:
    assignment = case.assignment if with_tests else without_tests(case.assignment)
    return settings.model_copy(update={"assignment": assignment})


def _ablations(settings: Settings) -> Iterator[tuple[str, frozenset[Stage]]]:
    """Yield each set of stages to measure, by name: all, all but one, and each alone.

    The cause stage explains what the run stage saw, so it comes and goes with that, and never stands alone.
    """
    running = frozenset({Stage.RUN, Stage.CAUSE})
    stages = settings.stages - running if settings.run is RunLevel.NEVER else settings.stages
    yield "all stages", stages
    present = [stage for stage in Stage if stage in stages]
    for stage in present if len(present) > 1 else ():
        yield f"without {stage}", stages - (running if stage is Stage.RUN else {stage})
    for stage in present:
        if stage is not Stage.CAUSE:
            yield f"{stage} alone", frozenset({stage})


def ablate(benchmark: Benchmark, settings: Settings, jobs: int, *, with_tests: bool) -> dict[str, Result]:
    results = {}
    for name, stages in _ablations(settings):
        level = settings.run if Stage.RUN in stages else RunLevel.NEVER
        changed = settings.model_copy(update={"stages": stages, "run": level})
        results[name] = measure(benchmark, changed, jobs, with_tests=with_tests and Stage.RUN in stages)
    return results
