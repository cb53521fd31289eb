"""Answering the editor's requests and commands."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from causeline.config.course import COURSE_FILE
from causeline.explain.catalogue import phrase
from causeline.lsp import own_runs
from causeline.lsp.classification import CLASSIFY, requested_uri
from causeline.lsp.course_files import completions, key_hover
from causeline.lsp.hover import hover, hover_format
from causeline.lsp.llm_display import ASK_COMMAND, CANCEL_COMMAND, ask_action, with_suggestions
from causeline.lsp.quick_fixes import quick_fixes
from causeline.lsp.server import Server

STOPPED_TYPING = "causeline/stoppedTyping"

_Act = Callable[[Server, str], Awaitable[None]]


def answer_requests(server: Server) -> None:
    server.feature(types.TEXT_DOCUMENT_HOVER)(_hover)
    kinds = types.CodeActionOptions([types.CodeActionKind.QuickFix])
    server.feature(types.TEXT_DOCUMENT_CODE_ACTION, kinds)(_code_actions)
    server.feature(CLASSIFY)(_classify)
    server.feature(STOPPED_TYPING)(_stopped_typing)
    for name, handler in _ON_OWN_RUNS.items():
        server.command(name)(handler)
    for name, act in _ON_A_FILE.items():
        server.command(name)(_on_a_file(name, act))


def offer_completion(server: Server) -> None:
    """Offer completion if it can be limited to course files, so as not to displace that for Python."""
    texts = server.client_capabilities.text_document
    if texts and texts.completion and texts.completion.dynamic_registration:
        server.feature(types.TEXT_DOCUMENT_COMPLETION)(_complete)
        options = {"documentSelector": [{"pattern": f"**/{COURSE_FILE}"}], "triggerCharacters": ['"', "["]}
        registration = types.Registration("course-keys", types.TEXT_DOCUMENT_COMPLETION, options)
        server.client_register_capability(types.RegistrationParams([registration]))


def _complete(server: Server, params: types.CompletionParams) -> list[types.CompletionItem]:
    course = server.course_files.text(params.text_document.uri)
    return [] if course is None else completions(course, params.position, server.encoding)


def _hover(server: Server, params: types.HoverParams) -> types.Hover | None:
    if (course := server.course_files.text(params.text_document.uri)) is not None:
        return key_hover(course, params.position, server.encoding)
    view = server.scheduler.view(server.notebooks.file_of(params.text_document.uri))
    if not view or not (positions := server.positions(view, params.text_document.uri)):
        return None
    kind = hover_format(server.client_capabilities)
    visitors = [each.finding for each in server.visitors.at(view.path, view)]
    own = hover(
        view.findings, params.position, positions, kind, view.language, visitors, server.has_messages_in_hover
    )
    suggestions = server.second_opinions.suggestions(view)
    return with_suggestions(own, suggestions, params.position, positions, kind, view.language)


def _code_actions(server: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    view = server.scheduler.view(server.notebooks.file_of(params.text_document.uri))
    if not view or not (positions := server.positions(view, params.text_document.uri)):
        return []
    fixes = quick_fixes(view, params, positions, view.language, server.client_capabilities)
    return fixes + (ask_action(params, view.language) if view.resolved.has_llm else [])


async def _classify(server: Server, params: Any) -> dict[str, object] | None:
    return await server.final_classification(server.notebooks.file_of(requested_uri(params)))


def _stopped_typing(server: Server, params: Any) -> None:
    server.scheduler.stop_typing(server.notebooks.file_of(requested_uri(params)))


async def _run(server: Server, uri: str, with_libraries: bool = False) -> None:
    server.scheduler.run(uri, with_libraries=with_libraries)


async def _next_hint(server: Server, uri: str) -> None:
    server.scheduler.reconfigure()  # A lock may have come since the last edit.
    server.scheduler.next_hint(uri)


async def _answer_requests(server: Server, uri: str) -> None:
    if view := server.scheduler.view(uri):
        if request := server.resolved(view.document).request:
            await server.course_requests.ask_again(request, view.language)
        else:
            key = "nothing" if server.is_trusted(view.document) else "untrusted"
            server.tell(phrase(f"request.{key}", view.language), types.MessageType.Info)


async def _cancel_llm(server: Server, uri: str) -> None:
    server.second_opinions.forget(uri)
    server.scheduler.show_again(uri)


_ON_A_FILE: dict[str, _Act] = {
    "causeline.run": _run,
    "causeline.runWithLibraries": partial(_run, with_libraries=True),
    "causeline.nextHint": _next_hint,
    "causeline.answerRequests": _answer_requests,
    ASK_COMMAND: lambda server, uri: server.second_opinions.ask(uri),
    CANCEL_COMMAND: _cancel_llm,
}
_ON_OWN_RUNS: dict[str, Callable[..., object]] = {
    "causeline.tryInput": own_runs.try_input,
    "causeline.programOfRun": own_runs.program_of_run,
    "causeline.explainRun": own_runs.explain_run,
    "causeline.expect": own_runs.expect,
    "causeline.forget": own_runs.forget,
    "causeline.stepThrough": own_runs.step,
}


def _on_a_file(command: str, act: _Act) -> Callable[..., Awaitable[object]]:
    """Return the handler of a command that acts on one file, and answers with its classification."""

    async def handle(server: Server, *arguments: object) -> dict[str, object] | None:
        match arguments:
            case [str(uri)]:
                await act(server, file := server.notebooks.file_of(uri))
                return await server.final_classification(file)
        raise JsonRpcInvalidParams(f"{command} takes one argument: the uri of an open file.")

    return handle
