"""A long editing session: many edits to many files, while the server's workers are being killed."""

import asyncio
import os
import random
import re
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path
from typing import Any

import psutil
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.client import LanguageClient

from bench.reliability.exercises import Exercise, kinds
from bench.reliability.footprint import Family, Footprint, growth

_TIMEOUT_SECONDS = 180
_ROUNDS = 20
_EDITS_PER_KILL = 20
_EDITS_PER_WAIT = 5
_EDITS_PER_REQUEST = 7
_OUT_OF_DATE = "from a run before your latest edits"
_STAMP = re.compile(r"stamp_(\d+)")


@dataclass
class Soaked:
    """The results of a soak. `footprints` were taken at rest, after each round of edits."""

    edits: int = 0
    publications: int = 0
    verdicts: int = 0
    requests: Counter[str] = field(default_factory=Counter)
    kills: Counter[str] = field(default_factory=Counter)
    footprints: list[Footprint] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def soak(edits: int, files: int) -> Soaked:
    with tempfile.TemporaryDirectory() as scratch:
        return asyncio.run(_EditingSession(Path(scratch).resolve(), files).run(edits))


class _EditingSession:
    def __init__(self, scratch: Path, files: int) -> None:
        self.scratch, self.workspace, self.temporary = scratch, scratch / "course", scratch / "temporary"
        exercises = (
            Exercise(self.workspace, number, *kind)
            for number, kind in zip(range(files), cycle(kinds().items()))
        )
        self.files = {each.edited_uri: each for each in exercises}
        self.saved: set[Path] = set()
        self.requests: list[asyncio.Task[None]] = []
        self.rng = random.Random(0)
        self.result = Soaked()
        self.published = asyncio.Event()
        self.client = LanguageClient("soak", "1")
        self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: self._receive(params))
        self.client.feature(types.WINDOW_SHOW_MESSAGE)(
            lambda params: self.result.problems.append(f"The student was told: {params.message}")
        )
        self.client.feature("causeline/classification")(lambda _: None)

    async def run(self, edits: int) -> Soaked:
        server = await self._start()
        family = Family(psutil.Process(server.pid), self.temporary)
        assert server.stderr
        log = asyncio.create_task(server.stderr.read())
        try:
            for done in range(1, (rounds := min(_ROUNDS, edits // _EDITS_PER_KILL) or 1) + 1):
                while self.result.edits < edits * done // rounds:
                    await self._edit(family)
                await self._check_verdicts()
                self.result.footprints.append(family.footprint())
            await asyncio.wait_for(self.client.shutdown_async(None), _TIMEOUT_SECONDS)
            self.client.exit(None)
            await asyncio.wait_for(server.wait(), _TIMEOUT_SECONDS)
        except (TimeoutError, RuntimeError, JsonRpcException, psutil.NoSuchProcess) as error:
            self.result.problems.append(f"The server stopped answering: {error!r}")
        finally:
            with suppress(ProcessLookupError):
                server.kill()
        self.result.problems += [*growth(self.result.footprints, edits), *family.leftovers()]
        self.result.problems += (
            f"Left in the workspace: {path.name}" for path in set(self.workspace.iterdir()) - self.saved
        )
        if logged := (await log).decode(errors="replace").strip():
            self.result.problems.append(f"The server logged: {logged[-2000:]}")
        await self.client.stop()  # type: ignore[no-untyped-call]
        return self.result

    async def _start(self) -> asyncio.subprocess.Process:
        self.workspace.mkdir()
        self.temporary.mkdir()
        environment = {
            **os.environ,
            **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(self.temporary)),
            "CAUSELINE_SETTINGS": str(self.scratch / "settings.toml"),
            "CAUSELINE_TRUST_STORE": str(self.scratch / "answers"),
        }
        await self.client.start_io(sys.executable, "-P", "-m", "causeline", "serve", env=environment)
        params = types.InitializeParams(
            types.ClientCapabilities(
                notebook_document=types.NotebookDocumentClientCapabilities(
                    types.NotebookDocumentSyncClientCapabilities()
                )
            ),
            root_uri=self.workspace.as_uri(),
            initialization_options={"trusted": True},
        )
        await asyncio.wait_for(self.client.initialize_async(params), _TIMEOUT_SECONDS)
        self.client.initialized(types.InitializedParams())
        for file in self.files.values():
            self.saved.update(file.save())
            file.open(self.client)
            if file.kind.example:
                await self._command("expect", file, file.kind.example)
        assert self.client._server
        return self.client._server

    async def _edit(self, family: Family) -> None:
        file = self.rng.choice(list(self.files.values()))
        self.result.edits += 1
        file.edit(self.client, self.result.edits, self.rng)
        # Nobody waits for these, so later edits and kills meet them half way.
        if self.result.edits % _EDITS_PER_REQUEST == 0:
            self.requests.append(asyncio.create_task(self._ask(file)))
        # The edits in between overtake each other's analyses.
        if self.result.edits % _EDITS_PER_WAIT == 0:
            async with asyncio.timeout(_TIMEOUT_SECONDS):
                while file.shown_version < file.version:
                    self.published.clear()
                    await self.published.wait()
        if self.result.edits % _EDITS_PER_KILL == 0 and (victim := family.kill_one(self.rng)):
            self.result.kills[victim] += 1

    async def _ask(self, file: Exercise) -> None:
        """Do one of the things that a student does between edits."""
        match "run" if file.is_notebook else self.rng.choice(["step", "step", "try", "save"]):
            case "step":
                answer = await self._command("stepThrough", file, None, False)
                text = "\n".join(answer["files"][0]["lines"]) if answer else ""
                version = answer and answer["version"]
                if answer and (f"'{version}'" not in text or not answer["steps"]):
                    self.result.problems.append(f"The steps for version {version} are not its own.")
            case "try":
                await self._command("tryInput", file, "7", False)
                await self._command("forget", file, "run")
            case "save":
                events = [
                    types.FileEvent(path.as_uri(), types.FileChangeType.Changed) for path in file.save()
                ]
                self.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams(events))
                self.result.requests["didChangeWatchedFiles"] += 1
            case _:
                await self._command("run", file)

    async def _command(self, name: str, file: Exercise, *arguments: object) -> Any:
        self.result.requests[name] += 1
        params = types.ExecuteCommandParams(f"causeline.{name}", [file.uri, *arguments])
        return await asyncio.wait_for(self.client.workspace_execute_command_async(params), _TIMEOUT_SECONDS)

    def _receive(self, params: types.PublishDiagnosticsParams) -> None:
        if not (file := self.files.get(params.uri)):
            return  # A file beside an exercise has no version here.
        # What only a requested run found stays on show after an edit, and says that it is out of date.
        current = [text for mark in params.diagnostics if _OUT_OF_DATE not in (text := str(mark.message))]
        stamps = {int(stamp) for text in current for stamp in _STAMP.findall(text)}
        if (params.version or 0) < file.shown_version or stamps - {params.version}:
            self.result.problems.append(
                f"Stale diagnostics were published for version {params.version} ({file.name})."
            )
        file.shown = params
        self.result.publications += 1
        self.published.set()

    async def _check_verdicts(self) -> None:
        while self.requests:
            await self.requests.pop()
        for file in self.files.values():
            if file.kind.typed:
                await self._command("explainRun", file, file.terminal_run())
            elif file.is_notebook:  # It runs only on request.
                await self._command("run", file)
            question = {"textDocument": {"uri": file.uri}}
            answer: Any = await asyncio.wait_for(
                self.client.protocol.send_request_async("causeline/classify", question), _TIMEOUT_SECONDS
            )
            is_marked = bool(file.shown and file.shown.diagnostics)
            found = (answer and answer.label, file.shown_version, is_marked)
            if found != (file.label, file.version, file.label != "NoError"):
                self.result.problems.append(
                    f"Version {file.version} ({file.name}) is a {file.label}, "
                    f"but its label, version and marks are {found}."
                )
            self.result.verdicts += 1
