"""What each stage adds: the pipeline without it, and the stage alone."""

from collections.abc import Iterator

from bench.benchmark import Benchmark
from bench.scoring.result import Result, measure
from causeline import RunLevel, Settings, Stage


def variants(settings: Settings) -> Iterator[tuple[str, frozenset[Stage]]]:
    """The cause stage explains what the run stage saw, so it comes and goes with that, and never stands
    alone.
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
    for name, stages in variants(settings):
        level = settings.run if Stage.RUN in stages else RunLevel.NEVER
        changed = settings.model_copy(update={"stages": stages, "run": level})
        results[name] = measure(benchmark, changed, jobs, with_tests=with_tests and Stage.RUN in stages)
    return results
