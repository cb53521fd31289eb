from lsprotocol import types

from causeline.lsp.server import Server
from causeline.pipeline import conclusions


def test_nothing_is_kept_of_a_change_once_it_is_handled():
    server, seen = Server(conclusions), []
    server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(lambda params: seen.append(params.text_document.version))
    for version in range(3):
        file = types.VersionedTextDocumentIdentifier(version=version, uri="file:///a.py")
        params = types.DidChangeTextDocumentParams(file, [])
        server.protocol.handle_message(types.DidChangeTextDocumentNotification(params))

    assert seen == [0, 1, 2]
    assert server.protocol._request_futures == {}
