"""The same job gets the same random numbers, however it asks for them."""

from __future__ import annotations

import os
from _random import Random
from typing import Any

from .imports import Adapter


class Seeds:
    def __init__(self, seed: int, state: list[int]) -> None:
        self._seed, self._state = seed, state
        self._generator = Random()
        self._generator.seed(seed + 1)
        self._random: Any = None

    def install(self) -> None:
        os.urandom = self.urandom

    def start_afresh(self) -> None:
        self._generator.seed(self._seed + 1)
        if self._random:
            self._start_random()

    def adapters(self) -> dict[str, Adapter]:
        return {"random": self._adapt_random, "numpy.random": lambda module: module.seed(self._seed % 2**32)}

    def urandom(self, size: int, /) -> bytes:
        return self._generator.getrandbits(8 * size).to_bytes(size, "little")

    def _adapt_random(self, random: Any) -> None:
        self._random = random
        real_seed = random.Random.seed

        def seed(generator: Any, a: Any = None, version: int = 2) -> None:
            real_seed(generator, self._generator.getrandbits(64) if a is None else a, version)

        random.Random.seed = seed
        random.seed = random._inst.seed
        random._urandom = self.urandom  # behind secrets, and through that numpy.random.default_rng()
        self._start_random()

    def _start_random(self) -> None:
        self._random.seed(self._seed)
        if self._state:
            self._random.setstate((self._random.Random.VERSION, (*self._state, 0), None))
