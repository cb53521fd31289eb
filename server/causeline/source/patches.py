"""A small change to a program's text. No change moves a line, so that runs can be compared line by line."""

from dataclasses import dataclass


@dataclass(frozen=True, order=True)
class Patch:
    """`text` takes the place of the source from `start` to `end`."""

    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Mutation:
    """`kind` is a key of `priors.KINDS`. Alternatives for one place each take a `share` of its prior."""

    kind: str
    line: int
    patches: tuple[Patch, ...]
    share: float = 1.0

    def applied_to(self, source: str) -> str:
        for patch in sorted(self.patches, reverse=True):
            source = source[: patch.start] + patch.text + source[patch.end :]
        return source
