"""Getting a second opinion: whether one is allowed and wanted, consent, the allowance, and the checks."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from importlib import import_module

from causeline.config.endpoint import NO_CONNECTION, Endpoint, LlmError
from causeline.core import Diagnosis, LlmUse
from causeline.llm.checking import Suggestion, check
from causeline.llm.question import Question, Reply, question_about, read_reply
from causeline.llm.store import Answer, Store
from causeline.pipeline.context import Context

_SURE = 0.6


@dataclass(frozen=True)
class SecondOpinion:
    model: str
    suggestions: tuple[Suggestion, ...]
    dropped: int
    is_cached: bool


def is_in_doubt(diagnosis: Diagnosis) -> bool:
    """Whether the model is unsure of the label, or there seem to be several kinds of error."""
    return len(diagnosis.kinds) > 1 or (diagnosis.probability is not None and diagnosis.probability < _SURE)


async def escalate(
    context: Context,
    diagnosis: Diagnosis,
    endpoint: Endpoint,
    store: Store,
    agrees: Callable[[], Awaitable[bool]],
) -> SecondOpinion:
    """Return a second opinion. `agrees` asks the user, unless the host has consent. Raises LlmError."""
    if context.settings.llm is LlmUse.NEVER:
        raise LlmError("course")
    question = question_about(context.document, diagnosis, context.voice, context.statement)
    if cached := store.replies.find(endpoint, question):
        reply = read_reply(cached.text, Reply)
    else:
        _require_allowance(endpoint, store)
        if not store.has_consent(endpoint.host) and not await agrees():
            raise LlmError("declined")
        # Other files may have used it up while the question was on show.
        _require_allowance(endpoint, store)
        reply = await _ask(endpoint, question, store)
    suggestions = check(reply, context.document, diagnosis, context.voice.depth)
    return SecondOpinion(
        endpoint.model, suggestions, len(reply.errors) - len(suggestions), cached is not None
    )


async def _ask(endpoint: Endpoint, question: Question, store: Store) -> Reply:
    """Return a new reply, and keep it. The question counts unless it fails."""
    store.spend()
    try:
        answer = await send(endpoint, question)
        reply = read_reply(answer.text, Reply)
    except LlmError as error:
        store.give_back(was_sent=error.reason not in NO_CONNECTION)
        raise
    store.replies.keep(endpoint, question, answer)
    return reply


async def send(endpoint: Endpoint, question: Question) -> Answer:
    """Send a question without asking for consent. The SDK loads in a thread, so as not to block an editor."""
    await asyncio.to_thread(import_module, "causeline.llm.client")
    from causeline.llm import client

    return await client.send(endpoint, question)


def _require_allowance(endpoint: Endpoint, store: Store) -> None:
    if not store.left_today(endpoint):
        raise LlmError("allowance", limit=endpoint.daily_limit)
