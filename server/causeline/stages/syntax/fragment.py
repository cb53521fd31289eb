"""One statement, compiled on its own, so that no other mistake in the file can spoil a trial repair."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from causeline.core import Fact
from causeline.source.compiler import Rejection
from causeline.source.patches import Patch, apply_patches
from causeline.source.python import OUR_PYTHON, Python
from causeline.stages.syntax.tokens import Kind, Token, tokens_of

_LEAD_IN = {"elif": "if _: _\n", "else": "if _: _\n", "except": "try: _\n", "finally": "try: _\n"}
_FOLLOW_UP = {"try": "\nfinally: _", "@": "\ndef _(): _"}
_NO_TOKEN = Token(Kind.NEWLINE, "", 0)
HIDDEN = "\x01"
"""Stands for each character between the quotes of a text, in an outline."""


def swap(token: Token, text: str) -> Patch:
    return Patch(token.start, token.end, text)


def insert(position: int, text: str) -> Patch:
    return Patch(position, position, text)


@dataclass(frozen=True)
class Slip:
    """A diagnosis of the text from `start` to `end`. It is confirmed if Python accepts the `patches`."""

    rule: str
    start: int
    end: int
    patches: Sequence[Patch]
    variant: str = ""
    facts: Mapping[str, Fact] = field(default_factory=dict)
    is_guess: bool = False
    """The patches confirm the diagnosis, but may not be what the student meant."""
    is_mechanical: bool = False
    """The patches are certain and teach nothing, so the editor may make them."""
    group: str = ""
    """Slips of the same rule and group are one mistake, wherever they are in the file."""


@dataclass(frozen=True)
class Fragment:
    """A statement without its indentation. `origins` has each character's offset before any patch."""

    text: str
    origins: Sequence[int] = ()
    has_block: bool = False
    known_names: frozenset[str] = frozenset()
    python: Python = OUR_PYTHON

    @cached_property
    def tokens(self) -> tuple[Token, ...]:
        return tokens_of(self.text)

    @cached_property
    def outline(self) -> str:
        """The code alone, at the same offsets: no comments or line ends, and each text hidden between `"`."""
        pieces, position = [], 0
        for token in self.tokens:
            text = token.text
            if token.kind is Kind.TEXT:
                prefix = text[: token.quote_start - token.start]
                text = f'{prefix}"{HIDDEN * (len(text) - len(prefix) - 2)}"'
            pieces += [" " * (token.start - position), text]
            position = token.end
        return "".join(pieces)

    def at(self, index: int) -> Token:
        """Return the token with this index, or an empty one beyond either end."""
        return self.tokens[index] if 0 <= index < len(self.tokens) else _NO_TOKEN

    @property
    def last(self) -> Token:
        return self.at(len(self.tokens) - 1)

    @property
    def word(self) -> str:
        """The first token, `async` aside."""
        return self.at(1 if self.at(0).text == "async" else 0).text

    @cached_property
    def holders(self) -> tuple[int | None, ...]:
        """For each token, the index of the innermost bracket that is open just before it."""
        holders: list[int | None] = []
        opened: list[int] = []
        for index, token in enumerate(self.tokens):
            holders.append(opened[-1] if opened else None)
            if token.nesting > 0:
                opened.append(index)
            elif token.nesting < 0 and opened:
                opened.pop()
        return tuple(holders)

    def outermost(self) -> Iterator[tuple[int, Token]]:
        """Yield the tokens outside all brackets, with their indexes."""
        return ((index, token) for index, token in enumerate(self.tokens) if self.holders[index] is None)

    def is_in_call(self, index: int) -> bool:
        holder = self.holders[index]
        return holder is not None and self.at(holder).text == "(" and self.at(holder - 1).ends_value

    @cached_property
    def rejection(self) -> Rejection | None:
        """Python's objection to the grammar, once the lines that this statement needs are put around it."""
        opens_block = self.last.text == ":"
        before = _LEAD_IN.get(self.word, "")
        after = ("\n  _" if opens_block else "") + _FOLLOW_UP.get(self.word, "")
        if self.word == "match" and opens_block:
            after = "\n case _: _"
        if self.word == "case" and self.python.rejection_of(self.text, grammar_only=True):
            before = "match _:\n "
        rejection = self.python.rejection_of(before + self.text.lstrip(" ") + after, grammar_only=True)
        return rejection and replace(rejection, line=max(rejection.line - before.count("\n"), 1))

    @cached_property
    def stop(self) -> int:
        """The index of the token at which Python gave up: past the last one, if it wanted more."""
        line, column = (self.rejection.line, self.rejection.column) if self.rejection else (1, 0)
        offset = sum(len(text) + 1 for text in self.text.split("\n")[: line - 1]) + column
        return next((i for i, token in enumerate(self.tokens) if token.end > offset), len(self.tokens))

    def with_text(self, text: str) -> "Fragment":
        """Return another text, for the same Python to judge."""
        return Fragment(text, python=self.python)

    def patched(self, patches: Sequence[Patch]) -> "Fragment":
        known = self.origins or range(len(self.text) + 1)
        origins: list[int] = []
        position = 0
        for patch in sorted(patches):
            origins += [*known[position : patch.start], *[known[patch.start]] * len(patch.text)]
            position = patch.end
        return replace(self, text=apply_patches(self.text, patches), origins=(*origins, *known[position:]))

    def original(self, start: int, end: int) -> tuple[int, int]:
        """Return where a stretch of this text stood before any patch."""
        if not self.origins:
            return start, end
        return self.origins[start], self.origins[end - 1] + 1 if end > start else self.origins[start]
