"""What a caller can choose about an analysis."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict

from causeline.diagnosis import Stage


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    model: Path | None = None
    """The folder of a model bundle to use instead of the shipped one."""

    stages: frozenset[Stage] = frozenset(Stage)
    """The stages that may answer. Leaving some out is for measuring the others."""
