"""The language server. No other part of the package knows pygls or lsprotocol."""

from typing import BinaryIO

from lsprotocol import types

from causeline.config.course import COURSE_FILE
from causeline.lsp.documents import follow_documents
from causeline.lsp.folders import path_of
from causeline.lsp.options import SECTION, OptionsError, stated_trust
from causeline.lsp.requests import answer_requests, offer_completion
from causeline.lsp.server import Server
from causeline.pipeline import conclusions


def serve(from_editor: BinaryIO, to_editor: BinaryIO) -> int:
    """Answer an editor until it leaves. Returns the exit code that the protocol asks for."""
    server = Server(conclusions)
    server.feature(types.INITIALIZE)(_initialize)
    server.feature(types.INITIALIZED)(_initialized)
    server.feature(types.SHUTDOWN)(_shutdown)
    server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)(_did_change_configuration)
    server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)(_did_change_folders)
    follow_documents(server)
    answer_requests(server)
    try:
        server.start_io(from_editor, to_editor)
    finally:
        server.scheduler.stop()
    return 0 if server.was_shut_down else 1


def _initialize(server: Server, params: types.InitializeParams) -> None:
    uris = [folder.uri for folder in params.workspace_folders or ()] or [server.workspace.root_uri or ""]
    server.folders = list(filter(None, map(path_of, uris)))
    server.locale = params.locale
    experimental = params.capabilities.experimental
    server.has_messages_in_hover = isinstance(experimental, dict) and bool(
        experimental.get("messagesInHover")
    )
    try:
        server.trust.stated = stated_trust(params.initialization_options)
    except OptionsError as error:
        server.trust.stated = False
        server.tell(f"{error} Until then, no program is run.", types.MessageType.Error)
    server.configure(params.initialization_options)


def _initialized(server: Server, _: types.InitializedParams) -> None:
    """Ask the editor to watch the files on disk, as it reports the saving of open Python files only."""
    offer_completion(server)
    workspace = server.client_capabilities.workspace
    watching = workspace.did_change_watched_files if workspace else None
    if watching and watching.dynamic_registration:
        # A program's data can have any name.
        patterns = {"course-files": f"**/{COURSE_FILE}", "project-files": "**/*"}
        registrations = [
            types.Registration(
                name, types.WORKSPACE_DID_CHANGE_WATCHED_FILES, {"watchers": [{"globPattern": glob}]}
            )
            for name, glob in patterns.items()
        ]
        server.client_register_capability(types.RegistrationParams(registrations))


def _shutdown(server: Server, _: None) -> None:
    server.was_shut_down = True
    server.second_opinions.forget_all()
    server.scheduler.stop()


async def _did_change_configuration(server: Server, params: types.DidChangeConfigurationParams) -> None:
    sent = params.settings
    workspace = server.client_capabilities.workspace
    if sent is None and workspace and workspace.configuration:
        # Some editors only say that something has changed, and wait to be asked.
        question = types.ConfigurationParams([types.ConfigurationItem(section=SECTION)])
        sent = next(iter(await server.workspace_configuration_async(question)), None)
    server.configure(sent)


def _did_change_folders(server: Server, params: types.DidChangeWorkspaceFoldersParams) -> None:
    removed = [path_of(folder.uri) for folder in params.event.removed]
    added = filter(None, (path_of(folder.uri) for folder in params.event.added))
    server.folders = [*(folder for folder in server.folders if folder not in removed), *added]
    server.reconsider()
