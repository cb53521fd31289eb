"""Looking things up in knowledge.toml."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def section(name: str) -> dict[str, Any]:
    return dict(_sections()[name])


@cache
def listed(name: str, key: str) -> frozenset[str]:
    return frozenset(section(name).get(key, "").split())


def matches(name: str, key: str, text: str) -> bool:
    return re.fullmatch(section(name)[key], text, re.VERBOSE) is not None


@cache
def _sections() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "knowledge.toml").read_text(encoding="utf-8"))
