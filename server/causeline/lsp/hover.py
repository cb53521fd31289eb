"""The explanation shown over a finding's effect, and over its cause."""

import re
from collections.abc import Iterable, Iterator
from string import punctuation
from urllib.parse import quote

from lsprotocol import types

from causeline.core import Finding, Language, Piece, Span, Words
from causeline.explain.catalogue import phrase
from causeline.explain.places import file_line, line_name
from causeline.explain.presentation import cause_role, kind_title
from causeline.lsp.diagnostics import cause_title, marked_places
from causeline.lsp.positions import Positions


def hover_format(capabilities: types.ClientCapabilities) -> types.MarkupKind:
    hover = capabilities.text_document.hover if capabilities.text_document else None
    if hover and types.MarkupKind.Markdown in (hover.content_format or ()):
        return types.MarkupKind.Markdown
    return types.MarkupKind.PlainText


def hover(
    findings: Iterable[Finding],
    position: types.Position,
    positions: Positions,
    kind: types.MarkupKind,
    language: Language,
    visitors: Iterable[Finding] = (),
    has_messages: bool = False,
) -> types.Hover | None:
    """Return the hover at a place. An editor that `has_messages` shows each mark's first line above it."""
    place = positions.place(position)
    hits = [
        (finding, *hit)
        for group, is_own in ((findings, True), (visitors, False))
        for finding in group
        if (hit := _mark_at(finding, place, is_own))
    ]
    if not hits:
        return None
    is_markdown = kind is types.MarkupKind.Markdown
    sections = [
        _section(
            finding,
            role,
            positions,
            is_markdown,
            language,
            has_messages and span in marked_places(finding).values(),
        )
        for finding, role, span in hits
    ]
    return types.Hover(in_sections(sections, kind), positions.range(hits[0][2]))


def in_sections(sections: Iterable[str], kind: types.MarkupKind) -> types.MarkupContent:
    between = "\n\n---\n\n" if kind is types.MarkupKind.Markdown else "\n\n\n"
    return types.MarkupContent(kind, between.join(sections))


def _mark_at(finding: Finding, place: tuple[int, int], is_own: bool) -> tuple[str, Span] | None:
    marks = list(marked_places(finding, is_own=is_own).items())
    if not finding.cause.inside:  # On the effect's line, the cause has a hover but no mark of its own.
        marks.append(("effect", finding.cause))
    # The end counts too: a cursor rests there after typing, and some spans are empty.
    for role, span in marks:
        if (span.line, span.column) <= place <= (span.end_line, span.end_column):
            return role, span
    return None


def _section(
    finding: Finding, role: str, positions: Positions, is_markdown: bool, language: Language, is_titled: bool
) -> str:
    def spell(words: Words) -> str:
        return words.markdown() if is_markdown else str(words)

    def bold(text: str) -> str:
        return f"**{text}**" if is_markdown else text

    explanation = finding.explanation
    is_effect, document = role == "effect", positions.document
    title = kind_title(finding, language) if is_effect else cause_title(finding, document, language)
    opening = "" if is_titled else phrase("hover.title", language, title=title)
    paragraphs = [
        "" if is_titled and is_effect else opening + bold(spell(explanation.headline)),
        f"{bold(phrase('hover.meaning', language))} {spell(explanation.meaning)}",
    ]
    if explanation.story:
        paragraphs.append(" ".join([bold(phrase("hover.story", language)), *map(spell, explanation.story)]))
    if explanation.next_step:
        paragraphs.append(spell(explanation.next_step))
    if explanation.hint:
        lines = map(_plain_line, explanation.hint) if is_markdown else explanation.hint
        title = bold(phrase("instructor.hint-title", language))
        paragraphs.append(("  \n" if is_markdown else "\n").join([title, *lines]))
    if is_markdown and (links := list(_links(finding, positions, language))):
        paragraphs.insert(1, "  \n".join(links))
    return "\n\n".join(filter(None, paragraphs))


def _links(finding: Finding, positions: Positions, language: Language) -> Iterator[str]:
    """Yield a Markdown link to the cause and to the effect, where they are in other files."""
    document, ends = positions.document, {cause_role(finding): finding.cause, "effect": finding.effect}
    for role, span in {file_line(span, document): (role, span) for role, span in ends.items()}.values():
        if (place := span.inside) and positions.uri_of:
            name = Piece(line_name(place, document, language)).markdown()
            # A cell's uri has a fragment of its own.
            fragment = "" if place.document.cells else f"#L{place.span.line}"
            address = quote(positions.uri_of(place), safe="%/:#") + fragment
            yield phrase(f"hover.{role}", language, place=f"[{name}]({address})")


def _plain_line(line: str) -> str:
    """Return Markdown that shows a line as it was written: no list, heading or link, and its indent kept."""
    text = line.lstrip(" ")
    return "&nbsp;" * (len(line) - len(text)) + re.sub(f"[{re.escape(punctuation)}]", r"\\\g<0>", text)
