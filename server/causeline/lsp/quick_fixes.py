"""Quick fixes, for the slips that teach nothing: punctuation, tabs, a misspelt name."""

from lsprotocol import types

from causeline import Document, Finding, Language
from causeline.explain.catalogue import phrase
from causeline.lsp.diagnostics import at_effect
from causeline.lsp.positions import Positions
from causeline.lsp.view import View


def quick_fixes(
    view: View,
    params: types.CodeActionParams,
    positions: Positions,
    language: Language,
    capabilities: types.ClientCapabilities,
) -> list[types.CodeAction]:
    """Return the fixes for the findings on the lines asked about. A view holds none of an older text."""
    only = params.context.only
    if only and not any(kind in (types.CodeActionKind.Empty, types.CodeActionKind.QuickFix) for kind in only):
        return []
    lines = range(positions.line(params.range.start), positions.line(params.range.end) + 1)
    return [
        types.CodeAction(
            title=_title(finding, view.document, language),
            kind=types.CodeActionKind.QuickFix,
            diagnostics=[at_effect(finding, view.uri, positions, language)],
            is_preferred=True,
            edit=_edit(finding, view, positions, capabilities),
        )
        for finding in view.findings
        if finding.edits and _touches(finding, lines)
    ]


def _touches(finding: Finding, lines: range) -> bool:
    spans = (finding.cause, finding.effect, *(edit.span for edit in finding.edits))
    return any(span.line < lines.stop and span.end_line >= lines.start for span in spans)


def _title(finding: Finding, document: Document, language: Language) -> str:
    changes = {(document.text_at(document.clamp(edit.span)), edit.text) for edit in finding.edits}
    old, new = min(changes)
    if finding.rule == "mixed-tabs":
        key = "tabs"
    elif not new.strip():
        key = "invisible"
    elif len(changes) > 1:
        key = "signs"
    else:
        key = "replace" if old else "insert"
    return phrase(f"quick-fix.{key}", language, old=old, new=new)


def _edit(
    finding: Finding, view: View, positions: Positions, capabilities: types.ClientCapabilities
) -> types.WorkspaceEdit:
    edits = [types.TextEdit(positions.range(edit.span), edit.text) for edit in finding.edits]
    # A finding's edits all lie in one cell.
    cell = view.document.cell_at(finding.edits[0].span.line)
    edited = view.cell_files[cell.number] if cell else view
    offered = capabilities.workspace.workspace_edit if capabilities.workspace else None
    if not (offered and offered.document_changes):
        return types.WorkspaceEdit(changes={edited.uri: edits})
    # With the version, an editor refuses the fix if the text has changed since it was offered.
    file = types.OptionalVersionedTextDocumentIdentifier(edited.uri, edited.version)
    return types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(file, edits)])
