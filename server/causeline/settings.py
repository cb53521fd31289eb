"""What a caller can choose about an analysis."""

from enum import StrEnum
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from causeline.course import Assignment
from causeline.diagnosis import Stage


class RunLevel(StrEnum):
    """Which programs may be run: none, those that need only the standard library, or all."""

    NEVER = "never"
    SAFE = "safe"
    ALWAYS = "always"


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    run: RunLevel = RunLevel.SAFE

    python: Path | None = None
    """The student's interpreter, which runs the program and decides what is valid syntax. Else ours."""

    root: Path | None = None
    """The project whose files a program may read. By default the course file's folder, or the program's."""

    assignment: Assignment | None = None
    """Used instead of looking for a course file above the document."""

    model: Path | None = None
    """The folder of a model bundle to use instead of the shipped one."""

    stages: frozenset[Stage] = frozenset(Stage)
    """The stages that may answer. Leaving some out is for measuring the others."""
