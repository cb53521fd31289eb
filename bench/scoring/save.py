"""Writing a result as JSON and as a picture."""

import json
import re
from dataclasses import asdict
from pathlib import Path

from bench.benchmark import Case, Prediction
from bench.scoring import picture
from bench.scoring.result import Result


def save(result: Result, folder: Path) -> list[Path]:
    """Write the result's files and return their paths. Other settings get other names."""
    description, confusion = result.description, result.scores.confusion
    tests = "with-tests" if description.tests_given else "no-tests"
    parts = [result.benchmark.name, "+".join(description.stages), f"run-{description.run}", tests]
    if description.model:
        parts.append(re.sub(r"[^\w-]", "_", description.model.resolve().name))
    stem = ".".join(filter(None, parts))
    json_path, picture_path = folder / f"{stem}.json", folder / f"{stem}.png"
    json_path.write_text(json.dumps(_as_json(result), indent=1, default=str) + "\n", encoding="utf-8")
    if not confusion:
        return [json_path]
    picture.draw(confusion, description, picture_path, failed=bool(result.failures))
    return [json_path, picture_path]


def _as_json(result: Result) -> dict[str, object]:
    benchmark = result.benchmark
    return {
        "description": asdict(result.description),
        "failures": result.failures,
        **asdict(result.scores),
        "published": benchmark.published,
        "not_comparable": benchmark.not_comparable,
        "notes": benchmark.notes,
        "programs": [_program(case, prediction) for case, prediction in result.outcomes],
    }


def _program(case: Case, prediction: Prediction) -> dict[str, object]:
    return {
        "id": case.id,
        "source": case.source,
        "gold": case.gold,
        **({"gold_set": case.gold_set} if case.gold_set else {}),
        "predicted": prediction.label,
        "reported": prediction.reported,
        "probability": prediction.probability,
        "rule": prediction.rule,
        "cause_line": prediction.cause_line,
        **(
            {"bugs": [*map(asdict, case.bugs)], "findings": [*map(asdict, prediction.reports)]}
            if case.bugs
            else {}
        ),
        "run": prediction.run,
        "notices": prediction.notices,
    }
