"""Findings as a cell's output: HTML for a notebook, and plain text for a console."""

from collections.abc import Iterator, Sequence
from html import escape

from causeline.cli.excerpt import excerpt
from causeline.core import Document, Finding, Language, Words
from causeline.explain.catalogue import phrase
from causeline.explain.presentation import kind_title

_WIDTH = 100
# No colour for the text, so that it suits a light theme and a dark one.
_BOX = "border-left: 4px solid #d9822b; padding: 0.2em 0.8em; margin: 0.5em 0; text-align: left"
# Or a student's `$` would start a formula.
_NO_MATHS = "tex2jax_ignore mathjax_ignore"


def as_text(findings: Sequence[Finding], notebook: Document, language: Language) -> str:
    def lines(finding: Finding) -> Iterator[str]:
        yield f"{_title(finding, notebook, language)}\n{finding.explanation.headline}\n"
        yield _excerpt(finding, notebook, language) + "\n"
        yield from map(str, finding.explanation.details)

    return "\n\n".join("\n".join(lines(each)) for each in findings)


def as_html(findings: Sequence[Finding], notebook: Document, language: Language) -> str:
    def parts(finding: Finding) -> Iterator[str]:
        yield f'<div class="{_NO_MATHS}" lang="{language}" style="{_BOX}">'
        yield f'<p style="opacity: 0.7">{escape(_title(finding, notebook, language))}</p>'
        yield f"<p><strong>{_html(finding.explanation.headline)}</strong></p>"
        yield '<pre style="margin: 0.6em 0; white-space: pre; overflow-x: auto">'
        yield f"{escape(_excerpt(finding, notebook, language))}</pre>"
        yield f"<p>{'<br>'.join(map(_html, finding.explanation.details))}</p></div>"

    return "".join(part for each in findings for part in parts(each))


def _title(finding: Finding, notebook: Document, language: Language) -> str:
    cell, line = notebook.line_in_cell(finding.effect.line)
    return phrase("notebook.failure", language, kind=kind_title(finding, language), cell=cell or 0, line=line)


def _excerpt(finding: Finding, notebook: Document, language: Language) -> str:
    rows = excerpt(notebook, finding, style="", width=_WIDTH, encoding="utf-8", language=language)
    return "\n".join(row.plain for row in rows)


def _html(words: Words) -> str:
    return "".join(
        f"<code>{escape(piece.text)}</code>" if piece.is_code else escape(piece.text)
        for piece in words.pieces
    )
