"""The bank of classic exercises, read from the data files in this package."""

import pickle
import tomllib
from ast import literal_eval
from collections import defaultdict
from collections.abc import Mapping, Sequence
from enum import StrEnum
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

from pydantic import BaseModel, ConfigDict

from causeline.stages.run.classics.naming import keys_of, telling_words
from causeline.stages.run.classics.references import NAMES


class Channel(StrEnum):
    """How a function hands over its answer."""

    RETURNS = "returns"
    LEAVES = "leaves"  # in the first list or dictionary that it was given
    PRINTS = "prints"


class Exercise(BaseModel):
    """One table of a file in `exercises/`. docs/classic-exercises.md explains the keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    key: str
    parameters: tuple[str, ...]
    inputs: str
    names: tuple[str, ...] = ()
    loose_names: tuple[str, ...] = ()
    telling_parameters: tuple[str, ...] = ()
    phrases: tuple[str, ...] = ()
    arguments: tuple[str, ...] = ()
    returns: tuple[str, ...]
    leaves: tuple[str, ...] = ()
    tolerance: float = 0.002

    @property
    def forms(self) -> tuple[str, ...]:
        """The accepted lists of arguments, the usual one first."""
        return self.arguments or (", ".join(self.parameters),)

    @property
    def conventions(self) -> list[tuple[Channel, str]]:
        """Each accepted way to answer, with the expression for the answer."""
        ways = (Channel.RETURNS, self.returns), (Channel.LEAVES, self.leaves), (Channel.PRINTS, self.returns)
        return [(channel, answer) for channel, answers in ways for answer in answers]

    @cached_property
    def descriptions(self) -> list[frozenset[str]]:
        """The sets of words of which any one identifies the exercise in a docstring."""
        return [frozenset(telling_words(text)) for text in (*self.names, *self.phrases)]

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        texts = (self.key, *self.names, *self.loose_names, *self.phrases, *self.parameters)
        return frozenset(telling_words(" ".join(texts)))

    def values(self, expression: str) -> list[Any]:
        """Return the value of one of the exercise's own expressions for each of its inputs."""
        copies: list[Any] = pickle.loads(_values(expression, self.parameters, self.inputs))
        return copies

    def argument_lists(self, form: str) -> list[tuple[Any, ...]]:
        return self.values(f"({form},)")


@cache
def _values(expression: str, parameters: tuple[str, ...], inputs: str) -> bytes:
    """Return the values pickled, as loading them is ten times quicker than a deep copy."""
    # Only the bank's own text is evaluated here, never a student's.
    reference = eval(f"lambda {', '.join(parameters)}: {expression}", dict(NAMES))
    rows = literal_eval(f"[{_shared_inputs().get(inputs, inputs)}]")
    return pickle.dumps([reference(*row) if len(parameters) > 1 else reference(row) for row in rows])


@cache
def _shared_inputs() -> Mapping[str, str]:
    return tomllib.loads((files(__package__) / "inputs.toml").read_text(encoding="utf-8"))


@cache
def exercises() -> Sequence[Exercise]:
    found = (file for file in (files(__package__) / "exercises").iterdir() if file.name.endswith(".toml"))
    return [
        Exercise(key=key, **table)
        for file in sorted(found, key=lambda file: file.name)
        for key, table in tomllib.loads(file.read_text(encoding="utf-8")).items()
    ]


@cache
def by_name() -> Mapping[str, Sequence[tuple[Exercise, bool]]]:
    """Return the exercises for each key of a name, each with whether that name is unambiguous."""
    index = defaultdict(list)
    for exercise in exercises():
        for names, is_sure in (exercise.names, True), (exercise.loose_names, False):
            for key in {key for name in names for key in keys_of(name)}:
                index[key].append((exercise, is_sure))
    return dict(index)
