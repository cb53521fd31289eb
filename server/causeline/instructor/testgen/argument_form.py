"""Reading the numbers among a test's command-line arguments. Other words may be options, and are kept."""

import re
from collections.abc import Iterator
from dataclasses import replace

from causeline.instructor.testgen.example import Example, Input, Value

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(\.[0-9]{1,9})?")


def argument_readings(given: Input) -> Iterator[Example]:
    matches = ((index, _NUMBER.fullmatch(word)) for index, word in enumerate(given.arguments))
    numbers = {index: (float if match[1] else int)(match[0]) for index, match in matches if match}

    def write(value: Value) -> Input:
        words = dict(enumerate(given.arguments)) | dict(zip(numbers, map(str, value), strict=True))
        return replace(given, arguments=tuple(words.values()))

    if numbers:
        yield Example(tuple(numbers.values()), write, is_typed=True)
