"""`Patch`, the one way to describe a change to a text, and the functions that apply it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace


@dataclass(frozen=True, order=True)
class Patch:
    """`text` takes the place of the source from the offset `start` up to the offset `end`."""

    start: int
    end: int
    text: str = ""


@dataclass(frozen=True)
class Mutation:
    """The patches of one small change to a program.

    The model knows how likely each `kind` is. Alternatives for one place each take a `share` of that.
    """

    kind: str
    line: int
    patches: tuple[Patch, ...]
    share: float = 1.0

    def applied_to(self, source: str) -> str:
        return apply_patches(source, self.patches)


def apply_patches(source: str, patches: Iterable[Patch]) -> str:
    """Return the patched text. A patch that starts inside another is left out."""
    pieces: list[str] = []
    position = 0
    for patch in sorted(patches):
        if patch.start >= position:
            pieces += source[position : patch.start], patch.text
            position = patch.end
    return "".join(pieces) + source[position:]


def keeping_lines(source: str, patch: Patch) -> Patch:
    """Return a one-line patch padded with the line ends that it removes, so that no line's number changes.

    They go inside a final `)`, so a bracketed expression can replace a node that more code follows.
    """
    code = patch.text.removesuffix(")")
    padding = "\n" * source.count("\n", patch.start, patch.end)
    return replace(patch, text=code + padding + patch.text[len(code) :])
