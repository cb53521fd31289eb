"""How much an explanation gives away, and in which language."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum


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


@dataclass(frozen=True)
class Voice:
    language: Language = Language.ENGLISH
    depth: Depth = Depth.EXPLAIN
    hints: Mapping[str, str] = field(default_factory=dict, hash=False)
    """The instructor's own words, by rule."""
    is_exam: bool = False
    """Only what is wrong is said: no remedy, question or fix."""
