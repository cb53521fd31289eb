"""The message catalogue: TOML files under messages/, one folder a language.

Files named `terms*.toml` hold single phrases. Every other holds one table a rule, with a sub-table for each
variant that replaces some of the rule's texts. In a text, `{gaps}` are filled with facts and backticks mark
code. What a translation lacks is said in English.

A message has a `headline`, a `story`, a `question` and a `fix`. The depth `nudge` leaves the story out, so
the question must make sense without it, and only the fix may give the solution away. A slip that teaches
nothing has `advice` instead, which serves as both question and fix.

A rule's `about` and `example...` keys are for the manual: see docs/generate_rules.py.
"""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

from causeline.core.mistake import Fact, Line, Term
from causeline.core.words import Piece, Words, printable

_LONGEST_FACT = 160


@dataclass(frozen=True)
class Message:
    headline: str
    story: tuple[str, ...]
    question: str
    fix: str


@dataclass(frozen=True)
class Sentence(Words):
    """Words that remember what they were made from, so that a notebook can name their lines its own way."""

    template: str = field(compare=False, repr=False)
    facts: Mapping[str, Fact] = field(compare=False, repr=False)


@dataclass(frozen=True)
class Catalogue:
    messages: Mapping[tuple[str, str], Message]
    terms: Mapping[str, str]

    def message(self, rule: str, variant: str) -> Message:
        return self.messages[rule, variant]

    def fill(self, template: str, facts: Mapping[str, Fact]) -> Words:
        # Split first: a backtick or a brace in the student's text must not count as ours.
        values = {name: self._spell(fact) for name, fact in facts.items()}
        parts = enumerate(template.split("`"))
        pieces = tuple(Piece(part.format_map(values), index % 2 == 1) for index, part in parts if part)
        return Sentence(pieces, template, facts)

    def _spell(self, fact: Fact) -> str:
        if isinstance(fact, Term):
            return self.terms[fact.key]
        if isinstance(fact, Line | tuple):
            return ", ".join(str(line.number) for line in (fact if isinstance(fact, tuple) else [fact]))
        text = printable(str(fact))
        return text if len(text) <= _LONGEST_FACT else text[: _LONGEST_FACT - 1] + "…"


@cache
def load_catalogue(language: str) -> Catalogue:
    english = load_catalogue("en") if language != "en" else Catalogue({}, {})
    messages, terms = dict(english.messages), dict(english.terms)
    for file in (files(__package__) / "messages" / language).iterdir():
        if not file.name.endswith(".toml"):
            continue
        tables = tomllib.loads(file.read_text(encoding="utf-8"))
        if file.name.startswith("terms"):
            terms.update(_flattened(tables))
            continue
        for rule, table in tables.items():
            variants = {name: texts for name, texts in table.items() if isinstance(texts, dict)}
            for variant, texts in {"": {}, **variants}.items():
                messages[rule, variant] = _message(_spelt_out(table) | _spelt_out(texts))
    return Catalogue(messages, terms)


def phrase(key: str, language: str, /, **facts: str | int) -> str:
    """One of a front end's fixed phrases, as plain text. Unlike in a message, no fact is cut short."""
    template = load_catalogue(language).terms[f"interface.{key}"]
    return template.format_map({name: printable(str(fact)) for name, fact in facts.items()})


def _spelt_out(texts: Mapping[str, Any]) -> dict[str, Any]:
    advice = dict.fromkeys(("question", "fix"), texts["advice"]) if "advice" in texts else {}
    return {**texts, **advice}


def _message(texts: Mapping[str, Any]) -> Message:
    return Message(
        texts["headline"], tuple(texts.get("story", ())), texts.get("question", ""), texts.get("fix", "")
    )


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
