"""The keys at the top of a course file, which say what Causeline does for the course's students."""

from enum import StrEnum
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict

from causeline.explain.voice import Depth


class LlmUse(StrEnum):
    """When an LLM that the student has set up is asked."""

    NEVER = "never"
    ON_REQUEST = "on-request"
    ON_SAVE = "on-save"


def _known_use(use: object) -> object:
    if use not in list(LlmUse):
        raise ValueError('must be "never", "on-request" or "on-save"')
    return use


class Policy(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", populate_by_name=True)

    depth: Depth = Depth.EXPLAIN
    """The most that an explanation may give away."""
    llm: Annotated[LlmUse, BeforeValidator(_known_use)] = LlmUse.ON_REQUEST
