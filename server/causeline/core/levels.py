"""How far Causeline may go in running programs, and in asking an LLM. Each is listed from least to most."""

from enum import StrEnum
from typing import TypeVar


class RunLevel(StrEnum):
    """Which programs may be run: none, those that need only the standard library, or all."""

    NEVER = "never"
    SAFE = "safe"
    ALWAYS = "always"


class LlmUse(StrEnum):
    """When an LLM that the student has set up is asked."""

    NEVER = "never"
    ON_REQUEST = "on-request"
    ON_SAVE = "on-save"


_Level = TypeVar("_Level", bound=StrEnum)


def lowest(level: _Level, *others: _Level | None) -> _Level:
    return min((level, *filter(None, others)), key=list(type(level)).index)
