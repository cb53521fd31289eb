"""Following an editor's changes to a text.

pygls can't: it ends lines at form feeds too, takes a change to part of a cell for the cell's whole text,
and fails on a uri whose drive letter has changed case.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from lsprotocol import types
from pygls.protocol import lsp_method

from causeline import Document
from causeline.core.document import LINE_END
from causeline.lsp.positions import Positions
from causeline.lsp.replies import ReplyingProtocol


class OwnSyncProtocol(ReplyingProtocol):
    """Hands changes straight to the server's handlers."""

    def _handle_notification(self, method_name: str, params: Any) -> None:
        super()._handle_notification(method_name, params)
        # pygls keeps the future of every notification for good. No answer is due to those that are done.
        for key in [key for key, future in self._request_futures.items() if future.done()]:
            del self._request_futures[key]

    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: Any) -> Iterator[Any]:
        yield self.fm.features[types.TEXT_DOCUMENT_DID_CHANGE], (params,), None

    @lsp_method(types.NOTEBOOK_DOCUMENT_DID_CHANGE)
    def lsp_notebook_document__did_change(self, params: Any) -> Iterator[Any]:
        yield self.fm.features[types.NOTEBOOK_DOCUMENT_DID_CHANGE], (params,), None


def changed(text: str, changes: Iterable[types.TextDocumentContentChangeEvent], encoding: str) -> str:
    for change in changes:
        if isinstance(change, types.TextDocumentContentChangePartial):
            start, end = (_offset(text, place, encoding) for place in (change.range.start, change.range.end))
            text = text[:start] + change.text + text[end:]
        else:
            text = change.text
    return text


def _offset(text: str, position: types.Position, encoding: str) -> int:
    line, column = Positions(Document(text), encoding).place(position)
    starts = [int(text.startswith("\ufeff")), *(match.end() for match in LINE_END.finditer(text))]
    return starts[line - 1] + column if line <= len(starts) else len(text)
