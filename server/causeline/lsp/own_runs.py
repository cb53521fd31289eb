"""The commands for the student's own runs: an input to try, a terminal's run, and what they expected."""

from dataclasses import dataclass, replace
from functools import partial

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pygls.exceptions import JsonRpcInvalidParams

from causeline.config.examples import Example, as_input
from causeline.core import Cancel, Diagnosis, Note, RunLevel, RunStatus, UnavailableError
from causeline.core.escapes import without_styles
from causeline.explain import say
from causeline.lsp.classification import classification
from causeline.lsp.folders import path_of
from causeline.lsp.last_run import was_only_seen
from causeline.lsp.playback import console_json, playback_json
from causeline.lsp.server import Server
from causeline.lsp.terminal import TerminalRun
from causeline.lsp.view import View
from causeline.pipeline import diagnosis_in
from causeline.pipeline.analysis import Analysis
from causeline.pipeline.context import Context
from causeline.pipeline.playback import step_through
from causeline.pipeline.real_run import with_input
from causeline.sandbox import Ending, Outcome, Recording
from causeline.sandbox.real_run import OwnRun
from causeline.stages.run.failure import ENDLESS

Answer = dict[str, object] | None

OWN_RUN = "run"
"""The name by which `causeline.forget` knows the last run."""
# An edit stops the replay, and a student may well start on the fix at once.
_TRIES_WHILE_EDITING = 50
_RAN = (RunStatus.RAN, RunStatus.NOT_WRITTEN, RunStatus.STOPPED_BY_GUARD)


class _SentRun(BaseModel):
    model_config = ConfigDict(strict=True)

    command: str
    output: str
    folder: str | None = None
    exit_code: int | None = Field(default=None, alias="exitCode")


@dataclass(frozen=True)
class _Tried:
    """The result of trying an input. `outcome` is None if the program wasn't run."""

    diagnosis: Diagnosis
    outcome: Outcome | None = None


async def try_input(server: Server, *arguments: object) -> Answer:
    match (*arguments, []) if len(arguments) == 3 else arguments:
        case [str(uri), str(typed), bool(with_libraries), [*words]] if all(type(w) is str for w in words):
            _plain_file(server, uri, "causeline.tryInput")
            work = partial(_try, given := Example(stdin=as_input(typed), arguments=tuple(map(str, words))))
            if not (done := await server.scheduler.aside(uri, work, with_libraries=with_libraries)):
                return None
            view, tried = done
            if outcome := tried.outcome:
                never_ended = "" if outcome.ending in ENDLESS else None
                failed_with = outcome.crash.exception if outcome.crash else never_ended
                run = OwnRun(given.stdin, given.arguments, failed_with=failed_with)
                server.scheduler.follow_own_run(uri, run, with_libraries=with_libraries)
            return classification(view, tried.diagnosis, server.uri_of) | _output(outcome)
    raise JsonRpcInvalidParams(
        "causeline.tryInput takes the uri of an open file, the input, and whether libraries may run."
    )


def _try(given: Example, context: Context, cancel: Cancel) -> _Tried:
    context = replace(context, examples=(given,), own_run=None, is_sole=True)
    diagnosis = diagnosis_in(context, cancel)
    if diagnosis.label.is_compile_error or not diagnosis.run or diagnosis.run.status not in _RAN:
        return _Tried(diagnosis)
    # A diagnosis holds no output, so the program runs once more, within the same limits.
    analysis = Analysis(context, cancel)
    analysis.parse()
    run = analysis.session.run(stdin=given.stdin, arguments=given.arguments, recording=Recording())
    return _Tried(diagnosis, run.outcome)


def _output(outcome: Outcome | None) -> dict[str, object]:
    if not outcome:
        return {"output": None, "console": [], "isOutputCut": False, "finished": False}
    return {
        "output": without_styles("".join(text for kind, text in outcome.console.pieces if kind == "output")),
        "console": console_json(outcome.console),
        "isOutputCut": outcome.console.is_cut,
        "finished": outcome.ending is Ending.FINISHED,
    }


def program_of_run(server: Server, *arguments: object) -> dict[str, object] | None:
    run = _terminal_run(arguments, "causeline.programOfRun takes one run")
    program = run.program(server.folders)
    return {"uri": program.as_uri(), "hasCrashed": bool(run.own_run().crash)} if program else None


async def explain_run(server: Server, *arguments: object) -> Answer:
    uri, *rest = arguments or [None]
    run = _terminal_run(
        tuple(rest), "causeline.explainRun takes the uri of an open file, and a run"
    ).own_run()
    _plain_file(server, uri := str(uri), "causeline.explainRun")
    # The student has chosen to run the program, and so its libraries.
    for _ in range(_TRIES_WHILE_EDITING):
        if done := await server.scheduler.aside(uri, partial(with_input, run), with_libraries=True):
            server.scheduler.follow_own_run(uri, done[1], with_libraries=True)
            break
    answer, view = await server.final_classification(uri), server.scheduler.view(uri)
    if done and view and run.crash and not view.resolved.settings.exam:
        is_told = any(each.exception or each.label.is_compile_error for each in view.findings)
        if not is_told:
            server.tell(str(say(Note("own.changed"), view.language)))
    return answer


def _terminal_run(arguments: tuple[object, ...], usage: str) -> TerminalRun:
    try:
        sent = _SentRun.model_validate(arguments[0] if len(arguments) == 1 else None)
    except ValidationError:
        raise JsonRpcInvalidParams(f'{usage}: {{"command", "output", "folder", "exitCode"}}.') from None
    return TerminalRun(
        sent.command, sent.output, path_of(sent.folder) if sent.folder else None, sent.exit_code
    )


async def expect(server: Server, *arguments: object) -> Answer:
    usage = 'causeline.expect takes the uri of an open file, and {"stdin", "stdout"} or {"call", "returns"}.'
    try:
        uri, sent = arguments
        example = Example.model_validate(sent)
    except ValueError:
        raise JsonRpcInvalidParams(usage) from None
    if not (view := _plain_file(server, str(uri), "causeline.expect")):
        return None
    if problem := example.problem or (None if example.has_expectation else Note("example.no-expectation")):
        raise JsonRpcInvalidParams(str(say(problem, view.language)))
    example = example.model_copy(update={"stdin": example.stdin and as_input(example.stdin)})
    return await _keep(server, view, example.key, example)


async def forget(server: Server, *arguments: object) -> Answer:
    match arguments:
        case [str(uri), str(key)]:
            if not (view := _plain_file(server, uri, "causeline.forget")):
                return None
            if key != OWN_RUN:
                return await _keep(server, view, key, None)
            server.scheduler.follow_own_run(uri, None)
            return await server.final_classification(uri)
    raise JsonRpcInvalidParams(
        f'causeline.forget takes the uri of an open file, and an example\'s key or "{OWN_RUN}".'
    )


async def _keep(server: Server, view: View, key: str, example: Example | None) -> Answer:
    """Put an example in the place of the one with its key, or with None remove that."""
    try:
        # Another window may have added one, and a damaged file must not be overwritten.
        kept = server.examples.read(view.path) if view.path else view.examples
        examples = [*(each for each in kept if each.key != key), *filter(None, [example])]
        if view.path:
            server.examples.keep(view.path, examples)
    except UnavailableError as error:
        raise JsonRpcInvalidParams(str(error)) from None
    server.scheduler.follow_examples(view.uri, tuple(examples))
    return await server.final_classification(view.uri)


async def step(server: Server, *arguments: object) -> Answer:
    match arguments:
        case [str(uri), int() | None | "run" | {"finding": int()} as choice, bool(with_libraries)]:
            _plain_file(server, uri, "causeline.stepThrough")
            view = await server.scheduler.final_view(uri)
            if not view or view.resolved.settings.exam or view.resolved.settings.run is RunLevel.NEVER:
                return None
            mistakes = view.conclusion.mistakes if view.conclusion else ()
            if isinstance(choice, dict):
                mistake = dict(enumerate(mistakes)).get(choice["finding"])
            else:
                mistake = next((each for each in mistakes if each.is_error), None)
            work = partial(
                step_through,
                cause_line=mistake.cause.line if mistake else None,
                effect_line=mistake.effect.line if mistake else None,
                test=choice if isinstance(choice, int) else None,
                is_own_run=choice == OWN_RUN,
            )
            done = await server.scheduler.aside(uri, work, with_libraries=with_libraries)
            if not done or not done[1]:
                return None
            is_unlike = bool(mistake and was_only_seen(mistake)) and not isinstance(choice, int)
            answer = playback_json(done[1], done[0], server.uri_of) | {"isUnlikeOwnRun": is_unlike}
            return answer | {"isAtCause": False} if is_unlike else answer
    raise JsonRpcInvalidParams(
        "causeline.stepThrough takes the uri of an open file, a test's index or null, and whether libraries "
        "may run."
    )


def _plain_file(server: Server, uri: str, command: str) -> View | None:
    server.scheduler.reconfigure()  # A lock may have come since the last edit.
    view = server.scheduler.view(server.notebooks.file_of(uri))
    if view and view.document.is_notebook:
        raise JsonRpcInvalidParams(f"{command} is not for notebooks.")
    return view
