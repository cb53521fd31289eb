"""Getting a second opinion: whether one is allowed and wanted, consent, the allowance, and the checks."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from importlib import import_module

from causeline.config.settings import Settings
from causeline.core.diagnosis import Diagnosis
from causeline.core.document import Document
from causeline.core.levels import LlmUse
from causeline.explain.voice import Voice
from causeline.llm.checking import Suggestion, check
from causeline.llm.endpoint import Endpoint
from causeline.llm.failure import LlmError
from causeline.llm.question import Question, question_about
from causeline.llm.reply import Reply, read_reply
from causeline.llm.store import Answer, Store
from causeline.pipeline.context import load_context

_SURE = 0.6


@dataclass(frozen=True)
class Terms:
    """What the course says about one file."""

    use: LlmUse
    voice: Voice
    statement: str


@dataclass(frozen=True)
class SecondOpinion:
    model: str
    suggestions: tuple[Suggestion, ...]
    dropped: int
    is_cached: bool


def terms_for(document: Document, settings: Settings) -> Terms:
    context = load_context(document, settings.model_copy(update={"python": None}))
    statement = context.assignment.statement if context.assignment else ""
    return Terms(context.settings.llm, context.voice, statement)


def is_in_doubt(diagnosis: Diagnosis) -> bool:
    """Whether the model is unsure of the label, or there seem to be several kinds of error."""
    return len(diagnosis.kinds) > 1 or (diagnosis.probability is not None and diagnosis.probability < _SURE)


async def escalate(
    document: Document,
    diagnosis: Diagnosis,
    terms: Terms,
    endpoint: Endpoint,
    store: Store,
    agrees: Callable[[], Awaitable[bool]],
) -> SecondOpinion:
    """`agrees` asks the user, unless the host has their consent already. Raises LlmError."""
    if terms.use is LlmUse.NEVER:
        raise LlmError("course")
    question = question_about(document, diagnosis, terms.voice, terms.statement)
    answer = cached = store.replies.find(endpoint, question)
    if answer is None:
        _require_allowance(endpoint, store)
        if not store.has_consent(endpoint.host) and not await agrees():
            raise LlmError("declined")
        # Other files may have used it up while the question was on show.
        _require_allowance(endpoint, store)
        store.spend()
        answer = await send(endpoint, question)
    reply = read_reply(answer.text, Reply)
    if cached is None:
        store.replies.keep(endpoint, question, answer)
    suggestions = check(reply, document, diagnosis, terms.voice.depth)
    return SecondOpinion(
        endpoint.model, suggestions, len(reply.errors) - len(suggestions), cached is not None
    )


async def send(endpoint: Endpoint, question: Question) -> Answer:
    """Asks for no consent. The SDK is loaded in a thread, so that an editor is answered meanwhile."""
    await asyncio.to_thread(import_module, "causeline.llm.client")
    from causeline.llm import client

    return await client.send(endpoint, question)


def _require_allowance(endpoint: Endpoint, store: Store) -> None:
    if not store.left_today(endpoint):
        raise LlmError("allowance", limit=endpoint.daily_limit)
