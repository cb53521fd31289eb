"""The explanation shown over a finding's effect, and over its cause."""

import re
from collections.abc import Iterable
from string import punctuation

from lsprotocol import types

from causeline import Document, Finding, Language, Span, Words
from causeline.explain.catalogue import phrase
from causeline.explain.presentation import kind_title
from causeline.lsp.diagnostics import cause_title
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
) -> types.Hover | None:
    place = positions.place(position)
    hits = [(finding, span) for finding in findings if (span := _span_at(finding, place))]
    if not hits:
        return None
    is_markdown = kind is types.MarkupKind.Markdown
    sections = [_section(finding, span, positions.document, is_markdown, language) for finding, span in hits]
    return types.Hover(in_sections(sections, kind), positions.range(hits[0][1]))


def in_sections(sections: Iterable[str], kind: types.MarkupKind) -> types.MarkupContent:
    between = "\n\n---\n\n" if kind is types.MarkupKind.Markdown else "\n\n\n"
    return types.MarkupContent(kind, between.join(sections))


def _span_at(finding: Finding, place: tuple[int, int]) -> Span | None:
    # The end counts too: a cursor rests there after typing, and some spans are empty.
    for span in (finding.effect, finding.cause):
        if (span.line, span.column) <= place <= (span.end_line, span.end_column):
            return span
    return None


def _section(finding: Finding, span: Span, document: Document, is_markdown: bool, language: Language) -> str:
    def spell(words: Words) -> str:
        return words.markdown() if is_markdown else str(words)

    def bold(text: str) -> str:
        return f"**{text}**" if is_markdown else text

    explanation = finding.explanation
    is_effect = span.line == finding.effect.line
    title = kind_title(finding, language) if is_effect else cause_title(finding, document, language)
    paragraphs = [
        phrase("hover.title", language, title=title) + bold(spell(explanation.headline)),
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
    return "\n\n".join(paragraphs)


def _plain_line(line: str) -> str:
    """Return Markdown that shows a line as it was written: no list, heading or link, and its indent kept."""
    text = line.lstrip(" ")
    return "&nbsp;" * (len(line) - len(text)) + re.sub(f"[{re.escape(punctuation)}]", r"\\\g<0>", text)
