"""What a caller can choose about an analysis."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from causeline.config.course import Assignment
from causeline.core.diagnosis import Stage
from causeline.core.levels import LlmUse, RunLevel
from causeline.explain.voice import Depth, Language

__all__ = ["RunLevel", "Settings"]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    run: RunLevel = RunLevel.SAFE

    python: Path | None = None
    """The student's interpreter, which runs the program and decides what is valid syntax. Else ours."""

    root: Path | None = None
    """The project whose files a program may read. By default the course file's folder, or the program's."""

    course_file: Literal["nearest"] | Path | None = "nearest"
    """With a path, wherever the document lies, or with None for no course, none is looked for."""

    assignment: Assignment | None = None
    """Used instead of the course's. With it, no course file is looked for, but one that is given holds."""

    model: Path | None = None
    """The folder of a model bundle to use instead of the shipped one."""

    language: Language = Language.ENGLISH
    """If it isn't given, the course's."""

    depth: Depth | None = None
    """By default the course's, else `explain`. It never goes beyond what a course allows."""

    trial_seconds: float = Field(default=2.0, ge=0, allow_inf_nan=False)
    """How long to try small edits in search of the cause."""

    stages: frozenset[Stage] = frozenset(Stage)
    """The stages that may answer. Leaving some out is for measuring the others."""

    llm: LlmUse = LlmUse.ON_REQUEST

    rules_off: tuple[str, ...] = ()
    predefined: tuple[str, ...] = ()
    exam: bool = False
    """These three mean what they do in a course file, which can only add to them."""

    run_limit: RunLevel = RunLevel.ALWAYS
    depth_limit: Depth = Depth.FIX
    """What a lock leaves open to a single request, such as for one run with libraries, or the next hint."""

    problem: str | None = None
    """Why a settings file can't be used. Nothing is run then."""
