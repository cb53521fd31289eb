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
from pathlib import Path
from typing import Any

import psutil
from lsprotocol import types
from pygls.lsp.client import LanguageClient

from bench.reliability.footprint import Family, Footprint, growth

_TIMEOUT_SECONDS = 180
_ROUNDS = 20
_EDITS_PER_KILL = 20
_EDITS_PER_WAIT = 5
_STAMP = re.compile(r"stamp_(\d+)")
# Each finding quotes the stamp, which is the version of the text. Only a run can find the KeyErrors.
_PROGRAMS = (
    ("NoError", "stamp_# = int(input())\nprint(stamp_# * 2)\n"),
    ("NoError", "def double(n):\n    return n * 2\n\nprint(double(#))\n"),
    ("SyntaxError", "marks = [1, 2]\nstamp_#_² = 4\n"),
    ("NameError", "total = 0\nprint(total + stamp_#)\n"),
    ("TypeError", "stamp_# = input()\nprint(stamp_# + 1)\n"),
    ("KeyError", "import json\nprint(json.loads('{}')['stamp_#'])\n"),
    ("KeyError", "seen = dict(zip(range(99999), range(99999)))\nprint(seen['stamp_#'])\n"),
)
_PADDING = "'#'\n" * 4


@dataclass
class Soaked:
    """The results of a soak. `footprints` were taken at rest, after each round of edits."""

    edits: int = 0
    publications: int = 0
    verdicts: int = 0
    kills: Counter[str] = field(default_factory=Counter)
    footprints: list[Footprint] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


@dataclass
class _File:
    uri: str
    version: int = 0
    label: str = "NoError"
    shown: types.PublishDiagnosticsParams | None = None

    @property
    def shown_version(self) -> int:
        return (self.shown.version or 0) if self.shown else -1


def soak(edits: int, files: int) -> Soaked:
    with tempfile.TemporaryDirectory() as scratch:
        return asyncio.run(_EditingSession(Path(scratch).resolve(), files).run(edits))


class _EditingSession:
    def __init__(self, scratch: Path, files: int) -> None:
        self.scratch, self.workspace, self.temporary = scratch, scratch / "course", scratch / "temporary"
        uris = ((self.workspace / f"exercise{number}.py").as_uri() for number in range(files))
        self.files = {uri: _File(uri) for uri in uris}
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
        except (TimeoutError, RuntimeError, psutil.NoSuchProcess) as error:
            self.result.problems.append(f"The server stopped answering: {error!r}")
        finally:
            with suppress(ProcessLookupError):
                server.kill()
        self.result.problems += [*growth(self.result.footprints), *family.leftovers()]
        self.result.problems += (f"Left in the workspace: {path.name}" for path in self.workspace.iterdir())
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
            types.ClientCapabilities(),
            root_uri=self.workspace.as_uri(),
            initialization_options={"trusted": True},
        )
        await asyncio.wait_for(self.client.initialize_async(params), _TIMEOUT_SECONDS)
        self.client.initialized(types.InitializedParams())
        for uri in self.files:
            item = types.TextDocumentItem(uri, "python", 0, "")
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        assert self.client._server
        return self.client._server

    async def _edit(self, family: Family) -> None:
        file = self.rng.choice(list(self.files.values()))
        self.result.edits += 1
        file.version = self.result.edits
        file.label, program = self.rng.choice(_PROGRAMS)
        # A small edit would count as typing, during which a mark keeps its old words on purpose.
        text = f"{program}{_PADDING}".replace("#", str(file.version))
        self.client.text_document_did_change(
            types.DidChangeTextDocumentParams(
                types.VersionedTextDocumentIdentifier(version=file.version, uri=file.uri),
                [types.TextDocumentContentChangeWholeDocument(text)],
            )
        )
        # The edits in between overtake each other's analyses.
        if self.result.edits % _EDITS_PER_WAIT == 0:
            async with asyncio.timeout(_TIMEOUT_SECONDS):
                while file.shown_version < file.version:
                    self.published.clear()
                    await self.published.wait()
        if self.result.edits % _EDITS_PER_KILL == 0 and (victim := family.kill_one(self.rng)):
            self.result.kills[victim] += 1

    def _receive(self, params: types.PublishDiagnosticsParams) -> None:
        file = self.files[params.uri]
        stamps = {int(stamp) for mark in params.diagnostics for stamp in _STAMP.findall(str(mark.message))}
        if (params.version or 0) < file.shown_version or stamps - {params.version}:
            self.result.problems.append(f"Stale diagnostics were published for version {params.version}.")
        file.shown = params
        self.result.publications += 1
        self.published.set()

    async def _check_verdicts(self) -> None:
        for file in self.files.values():
            question = {"textDocument": {"uri": file.uri}}
            answer: Any = await asyncio.wait_for(
                self.client.protocol.send_request_async("causeline/classify", question), _TIMEOUT_SECONDS
            )
            is_marked = bool(file.shown and file.shown.diagnostics)
            found = (answer and answer.label, file.shown_version, is_marked)
            if found != (file.label, file.version, file.label != "NoError"):
                self.result.problems.append(
                    f"Version {file.version} is a {file.label}, but its label, version and marks are {found}."
                )
            self.result.verdicts += 1
