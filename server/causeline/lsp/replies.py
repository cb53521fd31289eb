"""Making sure that every request gets one reply.

pygls sends none to a request that it can't read, that comes after `shutdown`, whose command is cancelled
from within, or whose result isn't JSON. An editor would wait for it for ever.
"""

import inspect
import json
import logging
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.protocol import LanguageServerProtocol, lsp_method

_Codes = types.ErrorCodes
_log = logging.getLogger(__name__)


class ReplyingProtocol(LanguageServerProtocol):
    def structure_message(self, data: dict[str, Any]) -> dict[str, Any]:
        """Leave a message as it is. pygls calls this on every object inside one, too."""
        return data

    def handle_message(self, message: Any) -> None:
        data = message if isinstance(message, dict) else {}
        method, key = data.get("method"), data.get("id")
        key = key if type(key) in (int, str) else None
        is_response = method is None and ("result" in data or "error" in data)
        if is_response:
            self._take_response(key, data)
        elif (
            data.get("jsonrpc") != self.VERSION
            or not isinstance(method, str)
            or ("id" in data and key is None)
        ):
            self.refuse(key, _Codes.InvalidRequest, "This is not a JSON-RPC 2.0 request or notification.")
        elif key is not None:
            self._take_request(key, method, data)
        elif self._is_initialized or method == types.EXIT:
            super().handle_message(self._structured(data))

    def refuse(self, key: int | str | None, code: _Codes, reason: str) -> None:
        _log.warning("Refused the request %r: %s", key, reason)
        self._send_data({"jsonrpc": self.VERSION, "id": key, "error": {"code": code, "message": reason}})

    @property
    def _is_initialized(self) -> bool:
        return hasattr(self, "server_capabilities")

    def _take_request(self, key: int | str, method: str, data: dict[str, Any]) -> None:
        kind, result_kind, *_ = types.METHOD_TO_TYPES.get(method, (None, None))
        is_offered = method in self.fm.builtin_features or method in self.fm.features
        if self._shutdown:
            self.refuse(key, _Codes.InvalidRequest, "The server has been shut down.")
        elif not self._is_initialized and method != types.INITIALIZE:
            self.refuse(key, _Codes.ServerNotInitialized, "The first request must be `initialize`.")
        elif self._is_initialized and method == types.INITIALIZE:
            self.refuse(key, _Codes.InvalidRequest, "The server has been initialized already.")
        elif not is_offered or (kind and not result_kind):
            self.refuse(key, _Codes.MethodNotFound, f"This server has no request {method!r}.")
        else:
            try:
                request = self._structured(data)
            except JsonRpcException:
                self.refuse(
                    key, _Codes.InvalidParams, f"The parameters of {method} aren't as the protocol says."
                )
            else:
                super().handle_message(request)

    def _take_response(self, key: int | str | None, data: dict[str, Any]) -> None:
        """Pass on the editor's answer. A request may be waiting for it, so a faulty one is an error."""
        if key is None:
            return
        try:
            response = self._structured({name: data[name] for name in data if data[name] or name != "error"})
        except JsonRpcException:
            response = data
        if isinstance(response, dict):
            self._handle_response(key, error=types.ResponseError(_Codes.ParseError, "Unreadable response"))
        else:
            super().handle_message(response)

    def _structured(self, data: dict[str, Any]) -> Any:
        # Some editors send an empty object or list to the two methods that have no parameters.
        is_bare = data.get("method") in (types.SHUTDOWN, types.EXIT)
        return super().structure_message(data | {"params": None} if is_bare else data)

    def _send_response(
        self, msg_id: int | str, result: Any = None, error: types.ResponseError | None = None
    ) -> None:
        try:
            json.dumps(result, default=self._serialize_message, allow_nan=False)
        except Exception:
            _log.exception("The result of the request %r isn't JSON", msg_id)
            error = types.ResponseError(_Codes.InternalError, "The result can't be sent. The log says why.")
        super()._send_response(msg_id, result, error)

    @lsp_method(types.WORKSPACE_EXECUTE_COMMAND)
    async def lsp_workspace__execute_command(self, params: types.ExecuteCommandParams) -> Any:  # type: ignore[override]
        """Run a command as the request's own task, so that cancelling either ends both."""
        if not (command := self.fm.commands.get(params.command)):
            raise JsonRpcInvalidParams(f"There is no command {params.command!r}.")
        result = command(*params.arguments or ())
        return await result if inspect.isawaitable(result) else result
