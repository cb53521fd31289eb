from lsprotocol import types

from causeline.lsp.server import Server
from causeline.pipeline import conclusions


def test_nothing_is_kept_of_a_change_once_it_is_handled():
    server, seen = Server(conclusions), []
    server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(lambda params: seen.append(params.text_document.version))
    start = {"jsonrpc": "2.0", "id": 1, "method": types.INITIALIZE, "params": {"capabilities": {}}}
    server.protocol.handle_message(start)
    for version in range(3):
        params = {"textDocument": {"uri": "file:///a.py", "version": version}, "contentChanges": []}
        change = {"jsonrpc": "2.0", "method": types.TEXT_DOCUMENT_DID_CHANGE, "params": params}
        server.protocol.handle_message(change)

    assert seen == [0, 1, 2]
    assert server.protocol._request_futures == {}
