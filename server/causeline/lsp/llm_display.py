"""An LLM's suggestions as marks, hovers and JSON. Each says that it is AI-written."""

from collections.abc import Iterable

from lsprotocol import types

from causeline import Document, Language
from causeline.explain.catalogue import phrase
from causeline.explain.presentation import place_json
from causeline.llm import wording
from causeline.llm.checking import Suggestion
from causeline.lsp.classification import pieces_json
from causeline.lsp.hover import in_sections
from causeline.lsp.positions import Positions

ASK_COMMAND = "causeline.askLlm"
CANCEL_COMMAND = "causeline.cancelLlm"


def suggestion_marks(
    suggestions: Iterable[Suggestion], uri: str, positions: Positions, language: Language
) -> list[types.Diagnostic]:
    def mark(suggestion: Suggestion) -> types.Diagnostic:
        title = wording.title(suggestion, positions.document, language)
        cause = types.DiagnosticRelatedInformation(
            positions.location(suggestion.cause, uri), phrase("related.guess", language)
        )
        return types.Diagnostic(
            range=positions.range(suggestion.effect),
            message=f"{title}\n{wording.explanation(suggestion, language)}",
            severity=types.DiagnosticSeverity.Information,
            code=suggestion.label.value,
            source="causeline (AI)",
            related_information=[cause] if suggestion.cause != suggestion.effect else None,
            data={"rule": "llm", "certainty": "possible", "role": "effect"},
        )

    return [mark(each) for each in suggestions if positions.holds(each.effect)]


def with_suggestions(
    own: types.Hover | None,
    suggestions: Iterable[Suggestion],
    position: types.Position,
    positions: Positions,
    kind: types.MarkupKind,
    language: Language,
) -> types.Hover | None:
    """Return our own hover, and below it what the LLM says of that line."""
    is_markdown, line = kind is types.MarkupKind.Markdown, positions.line(position)
    sections = []
    for suggestion in suggestions:
        if line in (suggestion.cause.line, suggestion.effect.line):
            title = wording.title(suggestion, positions.document, language)
            words = wording.explanation(suggestion, language)
            # One paragraph, so that the LLM's text never starts a line, where it could open a list.
            sections.append(
                f"**{title}**  \n\u200b{words.markdown()}" if is_markdown else f"{title}\n{words}"
            )
    if not sections:
        return own
    if own and isinstance(own.contents, types.MarkupContent):
        sections.insert(0, own.contents.value)
    return types.Hover(in_sections(sections, kind), own.range if own else None)


def ask_action(params: types.CodeActionParams, language: Language) -> list[types.CodeAction]:
    """Return the action that asks the LLM, at our marks. It is never preferred, so no "fix all" sends."""
    context = params.context
    is_wanted = not context.only or types.CodeActionKind.QuickFix in context.only
    is_invoked = context.trigger_kind == types.CodeActionTriggerKind.Invoked
    if not is_wanted or not (is_invoked or any(mark.source == "causeline" for mark in context.diagnostics)):
        return []
    title = phrase("llm.action", language)
    command = types.Command(title=title, command=ASK_COMMAND, arguments=[params.text_document.uri])
    return [types.CodeAction(title=title, kind=types.CodeActionKind.QuickFix, command=command)]


def suggestion_json(suggestion: Suggestion, document: Document, language: Language) -> dict[str, object]:
    return {
        "label": suggestion.label.value,
        "title": wording.title(suggestion, document, language),
        "cause": place_json(suggestion.cause, document),
        "effect": place_json(suggestion.effect, document),
        "explanation": pieces_json(wording.explanation(suggestion, language)),
    }
