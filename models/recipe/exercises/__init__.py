"""First-course exercises, each with correct solutions and test inputs, from the TOML files here."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from causeline.taxonomy import Label
from models.recipe.labelling import Test, label_program


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid")

    stdin: list[str] = []
    calls: list[str] = []
    solutions: list[str] = Field(min_length=1)


@dataclass(frozen=True)
class Exercise:
    id: str
    solutions: tuple[str, ...]
    tests: tuple[Test, ...]


def load_exercises(folder: Path = Path(__file__).parent) -> list[Exercise]:
    """Every exercise. Its tests expect whatever its first solution gives."""
    return [
        _exercise(f"exercise/{path.stem}/{name}", _Entry.model_validate(entry))
        for path in sorted(folder.glob("*.toml"))
        for name, entry in tomllib.loads(path.read_text(encoding="utf-8")).items()
    ]


def _exercise(name: str, entry: _Entry) -> Exercise:
    inputs = [{"stdin": text + "\n"} for text in entry.stdin] + [{"call": call} for call in entry.calls]
    if not inputs:
        raise ValueError(f"{name} has neither `stdin` nor `calls` to test it with")
    verdict = label_program(entry.solutions[0], inputs, seconds=2)
    if verdict.label is not Label.NO_ERROR:
        raise ValueError(f"the first solution of {name} fails with {verdict.label}")
    tests = [
        {**test, "returns" if "call" in test else "stdout": output}
        for test, output in zip(inputs, verdict.outputs, strict=True)
    ]
    return Exercise(name, tuple(entry.solutions), tuple(tests))
