"""A recorded run, as the protocol carries it."""

from collections.abc import Callable

from causeline.core import Document, Place, Span
from causeline.core.escapes import without_styles
from causeline.explain.places import file_name
from causeline.lsp.view import View
from causeline.pipeline.playback import Playback
from causeline.sandbox.recording import Console


def console_json(console: Console) -> list[dict[str, object]]:
    return [{"kind": kind, "text": without_styles(text)} for kind, text in console.pieces]


def playback_json(
    playback: Playback, view: View, uri_of: Callable[[Document, Place], str]
) -> dict[str, object]:
    project, outcome, steps = playback.document, playback.outcome, playback.outcome.steps
    own_name = view.document.path.name if view.document.path else ""
    files: list[dict[str, object]] = [{"uri": view.uri, "name": own_name, "lines": view.document.lines}]
    for part in project.parts[1:]:
        place = project.place_of(Span(part.first_line, 0, part.first_line, 0))
        name, uri = file_name(place.document, view.document), uri_of(view.document, place)
        files.append({"uri": uri, "name": name, "lines": place.document.lines})

    def where(line: int) -> dict[str, int]:
        part = project.part_at(line)
        index, above = (project.parts.index(part), part.first_line - 1) if part else (0, 0)
        return {"file": index, "line": line - above}

    return {
        "version": view.version,
        "files": files,
        "total": steps.total,
        "start": playback.start,
        "isAtCause": playback.is_at_cause,
        "ending": outcome.ending.value,
        "exception": str(outcome.crash) if outcome.crash else None,
        "call": playback.call,
        "isGuessed": playback.is_guessed,
        "console": console_json(outcome.console),
        "isOutputCut": outcome.console.is_cut,
        "calls": [call._asdict() | where(call.line) for call in steps.calls],
        "objects": [each._asdict() for each in steps.objects],
        "steps": [
            {
                "number": step.number,
                "event": step.event,
                **where(step.line),
                "calls": step.calls,
                "hiddenCalls": step.hidden_calls,
                "objects": step.objects,
                "output": step.output,
                "returned": step.returned,
                "raised": step.raised,
            }
            for step in steps.steps
        ],
    }
