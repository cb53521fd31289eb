"""The programs that speed is measured on."""

import tomllib
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from bench.records import read_text
from causeline import Label

_OPENING = 'bonus = int(input("Bonus: "))\ntotal = 0\nscores = {}\n\n\n\n\n\n'
_TESTS_OPENING = "import unittest\n\nfrom main import total\n\n\nclass Total(unittest.TestCase):\n"
_STEP = """\
def score_{n}(values, limit):
    kept = [value for value in values if value > limit]
    return sum(kept) + len(kept)


result_{n} = score_{n}([3, {n}, bonus], 4)
if result_{n} % 2 == 0:
    scores["step {n}"] = result_{n}
total += result_{n}
print(f"Step {n}: {{total}}")
"""


class Workload(BaseModel):
    """A correct program that crashes with `label` once `right` is replaced by `wrong`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    code: str
    right: str
    wrong: str
    label: Label

    def version(self, number: int) -> tuple[str, Label]:
        """Return a version's text and label. Odd ones crash. All differ, so no tool can recall an answer."""
        code = f"{self.code}edition = {number}\n"
        return (code.replace(self.right, self.wrong), self.label) if number % 2 else (code, Label.NO_ERROR)


def read_programs() -> list[Workload]:
    entries = tomllib.loads(read_text(Path(__file__).with_name("programs.toml")))["program"]
    return list(map(Workload.model_validate, entries))


def long_program(lines: int) -> Workload:
    """Build a program with a new function and variable every ten lines, and its slip on the last line."""
    steps = "".join(_STEP.format(n=n) for n in range(1, lines // 10))
    right, wrong = "print(scores['last'])", "print(scores['final'])"
    code = f"{_OPENING}{steps}scores['last'] = total\n{right}\n"
    return Workload(name=f"long{lines}", code=code, right=right, wrong=wrong, label=Label.KEY_ERROR)


def project(modules: int, tests: int) -> dict[str, str]:
    """Return the files of a correct project, whose `main.py` uses all the modules and has all the tests."""
    names = [f"part{number}" for number in range(modules)]
    imports = "".join(f"import {name}\n" for name in names)
    sums = "".join(f"    value = {name}.step(value)\n" for name in names)
    cases = "".join(
        f"    def test_{number}(self):\n        self.assertEqual(total({number}), {number + modules})\n\n"
        for number in range(tests)
    )
    return {
        **{f"{name}.py": "def step(value):\n    return value + 1\n" for name in names},
        "main.py": f"{imports}\n\ndef total(value):\n{sums}    return value\n",
        "test_main.py": _TESTS_OPENING + cases,
    }


def short_program(number: int) -> str:
    return f"price = {number}\nprint(price * 2)\n"
