"""The settings that choose from a list. Those that say how far Causeline may go run from least to most."""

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


class Depth(StrEnum):
    """How much is told: what is wrong and where; also how it came about; also what to change."""

    NUDGE = "nudge"
    EXPLAIN = "explain"
    FIX = "fix"


class Language(StrEnum):
    ENGLISH = "en"
    SIMPLIFIED_CHINESE = "zh-cn"

    @classmethod
    def of_locale(cls, locale: str | None) -> "Language":
        """Return the language nearest to a locale such as `zh_CN.UTF-8` or `en-GB`."""
        return cls.SIMPLIFIED_CHINESE if (locale or "").lower().startswith(("zh", "chinese")) else cls.ENGLISH
