"""The message catalogue: TOML files under messages/, one folder a language.

Files named `terms*.toml` hold single phrases. Every other holds one table a rule, with a sub-table for each
variant that replaces some of the rule's texts. In a text, `{gaps}` are filled with facts and backticks mark
code. A line of the program fills its gap with words such as "line 3". `{Cause_line}` is `{cause_line}` with
a capital, to start a sentence. What a translation lacks is said in English.

A message has a `headline`, a `story`, a `question` and a `fix`. The depth `nudge` leaves the story out, so
the question must make sense without it, and only the fix may give the solution away. A slip that teaches
nothing has `advice` instead, which serves as both question and fix.

A rule with `can_be_off = true` in English judges a program without seeing it fail: `rules_off` may list it.
A rule's `about` and `example...` keys are for the manual: see docs/generate_rules.py.
"""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from string import Formatter
from typing import Any

from causeline.core import Document, Fact, Line, Piece, Term, Words, printable

_LONGEST_FACT = 160


@dataclass(frozen=True)
class Message:
    headline: str
    story: tuple[str, ...]
    question: str
    fix: str
    can_be_off: bool


@dataclass(frozen=True)
class Catalogue:
    messages: Mapping[tuple[str, str], Message]
    terms: Mapping[str, str]

    def message(self, rule: str, variant: str) -> Message:
        return self.messages[rule, variant]

    def fill(
        self,
        template: str,
        facts: Mapping[str, Fact],
        document: Document | None = None,
        *,
        with_cells: bool = False,
    ) -> Words:
        """Fill a text's gaps. Lines count from the top of their cell or file, and name it if `with_cells`."""
        values = {name: self._spell(facts[name], document, with_cells) for name in gaps_in(template)}
        values |= {name.capitalize(): text[:1].upper() + text[1:] for name, text in values.items()}
        return words_from(template, values)

    def _spell(self, fact: Fact, document: Document | None, with_cells: bool) -> str:
        if isinstance(fact, Term):
            return self.terms[fact.key].replace("{name}", printable(fact.name))
        if lines := _numbers(fact):
            if document and document.parts and (with_cells or any(map(document.is_elsewhere, lines))):
                return self.terms["line.and"].join(self._in_project(line, document) for line in lines)
            places = [
                document.line_in_cell(line) if document and document.cells else (None, line) for line in lines
            ]
            if with_cells:
                phrases = (self.terms["line.in-cell"].format(cell=cell, line=line) for cell, line in places)
                return self.terms["line.and"].join(phrases)
            listed = self.terms["line.comma"].join(str(line) for _, line in places)
            return self.terms["line.one" if len(lines) == 1 else "line.several"].format(line=listed)
        text = printable(str(fact))
        return text if len(text) <= _LONGEST_FACT else text[: _LONGEST_FACT - 1] + "…"

    def _in_project(self, line: int, document: Document) -> str:
        if document.cells and not document.is_elsewhere(line):
            cell, line = document.line_in_cell(line)
            return self.terms["line.in-cell"].format(cell=cell, line=line)
        part = document.part_at(line)
        assert part
        namesakes = sum(each.path.name == part.path.name for each in document.parts)
        file = "/".join(part.path.parts[-2 if namesakes > 1 or part.path.stem == "__init__" else -1 :])
        return self.terms["line.in-file"].format(file=printable(file), line=line - part.first_line + 1)


@cache
def gaps_in(template: str) -> frozenset[str]:
    """Return the names of the facts that a text needs."""
    return frozenset(gap.lower() for _, gap, _, _ in Formatter().parse(template) if gap)


def lines_in(template: str, facts: Mapping[str, Fact]) -> list[int]:
    """Return the lines of the program that a text names."""
    return [line for name in gaps_in(template) for line in _numbers(facts[name])]


def _numbers(fact: Fact) -> list[int]:
    return [each.number for each in (fact if isinstance(fact, tuple) else [fact]) if isinstance(each, Line)]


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
    """Return one of a front end's fixed phrases, as plain text. Unlike in a message, no fact is cut short."""
    template = load_catalogue(language).terms[f"interface.{key}"]
    return template.format_map({name: printable(str(fact)) for name, fact in facts.items()})


def _spelt_out(texts: Mapping[str, Any]) -> dict[str, Any]:
    advice = dict.fromkeys(("question", "fix"), texts["advice"]) if "advice" in texts else {}
    return {**texts, **advice}


def _message(texts: Mapping[str, Any]) -> Message:
    return Message(
        texts["headline"],
        tuple(texts.get("story", ())),
        texts.get("question", ""),
        texts.get("fix", ""),
        texts.get("can_be_off", False),
    )


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def words_from(template: str, texts: Mapping[str, str]) -> Words:
    """Return a template with its gaps filled, as pieces of prose and of the code between backticks."""
    # Split first: a backtick or a brace in the student's text must not count as ours.
    parts = enumerate(template.split("`"))
    return Words(tuple(Piece(part.format_map(texts), index % 2 == 1) for index, part in parts if part))


def facts_named_by(rule: str, variant: str) -> frozenset[str]:
    """Return the names of the facts that any part of a message has a gap for."""
    message = load_catalogue("en").message(rule, variant)
    return gaps_in(" ".join((message.headline, *message.story, message.question, message.fix)))
