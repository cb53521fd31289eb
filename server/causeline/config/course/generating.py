"""`[assignment.generate]`: what an instructor can tell the test generator."""

import math
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StrictInt

MOST_TESTS = 50
_LONGEST = 200


def _range(given: object) -> object:
    if not (
        isinstance(given, list | tuple)
        and len(given) == 2
        and all(type(end) in (int, float) and abs(end) < 1e18 and math.isfinite(end) for end in given)
    ):
        raise ValueError("must be the least and the greatest value, such as [1, 100]")
    if given[0] > given[1]:
        raise ValueError(f"must have the least value first; write [{given[1]}, {given[0]}]")
    return given


def _lengths(given: object) -> object:
    if isinstance(given, list | tuple) and all(type(end) is int and 0 <= end <= _LONGEST for end in given):
        return _range(given)
    raise ValueError(f"must be two whole numbers from 0 to {_LONGEST}, such as [1, 8]")


def _ranges(given: object) -> object:
    if not isinstance(given, dict) or not all(str(key).isdecimal() and int(key) > 0 for key in given):
        raise ValueError("must give ranges by the values' positions, such as { 1 = [1, 12], 2 = [1, 31] }")
    return given


Range = Annotated[tuple[int | float, int | float], BeforeValidator(_range)]


class Generating(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    tests: Annotated[StrictInt, Field(ge=0, le=MOST_TESTS)] | None = None
    """How many tests to generate, or 0 for none. By default as many as help, up to 10."""
    numbers: Range | None = None
    """The least and the greatest of every number that is no count."""
    values: Annotated[dict[int, Range], BeforeValidator(_ranges)] = {}
    """The range of single values, by their positions as `causeline course build` lists them."""
    lengths: Annotated[tuple[int, int], BeforeValidator(_lengths)] | None = None
    """The least and the greatest length of every list and text."""
    letters: str = ""
    """The characters that texts are made of."""
    seed: StrictInt = 0
    """Another seed gives other tests."""
