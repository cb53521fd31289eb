"""The bundled suite: programs written for this project, so that there is always something to score."""

import tomllib
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from bench.benchmark import Benchmark, Case
from bench.datasets import students
from bench.records import read_text
from causeline import Label

_PATH = Path(__file__).with_name("suite.toml")


class Entry(BaseModel):
    """Running `code` on `tests`, which have the course file's forms, gives `label`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    id: str
    label: Label
    code: str
    tests: list[dict[str, str]] = Field(min_length=1)


def read_programs() -> list[Entry]:
    return [Entry.model_validate(entry) for entry in tomllib.loads(read_text(_PATH))["program"]]


def load() -> Benchmark:
    return Benchmark(
        name="bundled-suite",
        data="The bundled suite: Causeline's own programs, not students' and not PyMETA",
        origin=str(_PATH),
        cases=[
            Case(
                id=program.id,
                code=program.code,
                gold=program.label,
                assignment=students.assignment(program.tests, "", f"{_PATH}, id {program.id!r}"),
            )
            for program in read_programs()
        ],
        score=students.score,
        notes=[
            students.SCORING_NOTE,
            "These figures show that the pipeline works. They compare with no others.",
        ],
    )
