"""Exercises, each with correct solutions and test inputs, from the TOML files here."""

import tomllib
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from causeline.core.taxonomy import Label
from models.recipe.labelling import Test, label_program

_HERE = Path(__file__).parent
_PACKAGE_OF_MODULE = {"pandas": "pandas", "numpy": "numpy", "sklearn": "scikit-learn"}


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid")

    stdin: list[str] = []
    calls: list[str] = []
    tables: list[str] = []  # files beside the TOML file, which the solutions read
    solutions: list[str] = Field(min_length=1)


@dataclass(frozen=True)
class Exercise:
    id: str
    solutions: tuple[str, ...]
    tests: tuple[Test, ...]
    prelude: str = ""
    libraries: bool = False


def load_exercises(folder: Path = _HERE, *, libraries: bool = False) -> list[Exercise]:
    """Return the folder's exercises. Each one's tests expect whatever its first solution gives."""
    return [
        _exercise(f"exercise/{path.stem}/{name}", _Entry.model_validate(entry), folder, libraries)
        for path in sorted(folder.glob("*.toml"))
        for name, entry in tomllib.loads(path.read_text(encoding="utf-8")).items()
    ]


def load_data_science() -> list[Exercise]:
    """Return the scripts that need pandas, NumPy and scikit-learn."""
    return load_exercises(_HERE / "data_science", libraries=True)


def missing_libraries() -> list[str]:
    """Return the packages that `load_data_science` needs and that are not installed."""
    return [package for module, package in _PACKAGE_OF_MODULE.items() if find_spec(module) is None]


def _exercise(name: str, entry: _Entry, folder: Path, libraries: bool) -> Exercise:
    inputs = [{"stdin": text + "\n"} for text in entry.stdin] + [{"call": call} for call in entry.calls]
    if not inputs and not libraries:
        raise ValueError(f"{name} has neither `stdin` nor `calls` to test it with")
    inputs = inputs or [{}]
    prelude = "".join(
        f"open({table!r}, 'w').write({(folder / table).read_text(encoding='utf-8')!r})\n"
        for table in entry.tables
    )
    result = label_program(entry.solutions[0], inputs, prelude, libraries)
    if result.label is not Label.NO_ERROR:
        raise ValueError(f"the first solution of {name} fails with {result.label or 'a guard'}")
    tests = [
        {**test, "returns" if "call" in test else "stdout": output}
        for test, output in zip(inputs, result.outputs, strict=True)
    ]
    return Exercise(name, tuple(entry.solutions), tuple(tests), prelude, libraries)
