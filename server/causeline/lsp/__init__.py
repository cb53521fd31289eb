"""The language server. No other part of the package knows pygls or lsprotocol."""

from causeline.lsp.lifecycle import serve

__all__ = ["serve"]
