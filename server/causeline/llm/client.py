"""One question to an OpenAI-compatible server. Importing this takes a second, so do it when first needed."""

import asyncio
import math
import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import httpx2
import openai
from pydantic import BaseModel, Field, ValidationError

from causeline.config.endpoint import Endpoint, LlmError
from causeline.llm.question import Question
from causeline.llm.store import Answer

_MOST_TOKENS = 1500
_MOST_TOKENS_WITH_REASONING = 8000
_MOST_WAITS = 2
_LONGEST_WAIT = 20
_ABOUT_THE_FORMAT = re.compile("response.format|schema|json.object|grammar")
_REASONS = {401: "key", 403: "key", 404: "not-found"}


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message = Field(default_factory=_Message)
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(BaseModel):
    """A server's response, validated here because the SDK's own types check nothing."""

    choices: list[_Choice]
    usage: _Usage | None = None


async def send(endpoint: Endpoint, question: Question) -> Answer:
    """Return the server's answer. Raises LlmError. Cancelling the task closes the connection."""
    started = time.monotonic()
    try:
        async with _client(endpoint) as client, asyncio.timeout(endpoint.seconds):
            body = await _negotiate(client, endpoint, question)
    except (TimeoutError, openai.APITimeoutError):
        raise LlmError("time-out", host=endpoint.host, seconds=round(endpoint.seconds)) from None
    except (openai.APIError, httpx2.HTTPError, httpx2.InvalidURL):
        raise LlmError("unreachable", host=endpoint.host) from None
    return _answer(body, time.monotonic() - started)


def _client(endpoint: Endpoint) -> openai.AsyncOpenAI:
    async def set_headers(request: httpx2.Request) -> None:
        # The SDK takes headers from several OPENAI_* variables, and has no switch for that.
        request.headers = httpx2.Headers(
            {
                "Host": request.url.netloc.decode(),
                "Content-Length": str(len(request.content)),
                "Content-Type": "application/json",
                "Accept": "application/json",
                "User-Agent": "causeline",
                **({"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}),
            }
        )

    # A proxy or a redirect would take the code to a host that the user never agreed to.
    http = httpx2.AsyncClient(trust_env=False, follow_redirects=False, event_hooks={"request": [set_headers]})
    # The SDK never holds the key, so it can't log it. Its retries would pay twice for a slow answer.
    return openai.AsyncOpenAI(
        api_key="unused", base_url=endpoint.url, http_client=http, max_retries=0, timeout=endpoint.seconds
    )


async def _negotiate(client: openai.AsyncOpenAI, endpoint: Endpoint, question: Question) -> bytes:
    messages = [
        {"role": "system", "content": question.instructions},
        {"role": "user", "content": question.material},
    ]
    schema = {"name": "reply", "strict": True, "schema": question.schema}
    options: dict[str, Any] = {
        "temperature": 0,
        "max_tokens": _MOST_TOKENS,
        "response_format": {"type": "json_schema", "json_schema": schema},
    }
    waits = 0
    while True:
        try:
            # Not `with_raw_response`, which the SDK marks with a header that we take away.
            body = {"model": endpoint.model, "messages": messages, **options}
            return (await client.post("/chat/completions", cast_to=httpx2.Response, body=body)).content
        except openai.RateLimitError as error:
            seconds = _retry_after(error.response.headers.get("retry-after", ""))
            if seconds is None:
                raise LlmError("budget", host=endpoint.host) from None
            if seconds > _LONGEST_WAIT or waits == _MOST_WAITS:
                raise LlmError("busy", host=endpoint.host, seconds=max(seconds, 1)) from None
            waits += 1
            await asyncio.sleep(seconds)
        except openai.APIStatusError as error:
            status, complaint = error.status_code, error.response.text.lower()
            simpler = _simpler(options, complaint) if status in (400, 422, 500, 501) else None
            if simpler is None:
                raise LlmError(_reason(status, complaint), host=endpoint.host, status=status) from None
            options = simpler


def _simpler(options: dict[str, Any], complaint: str) -> dict[str, Any] | None:
    """Return the options without the one that the server complains of, or None if we can't do without it."""

    def without(name: str) -> dict[str, Any]:
        return {key: value for key, value in options.items() if key != name}

    if "temperature" in options and "temperature" in complaint:
        return without("temperature")
    if "max_tokens" in options and "max_completion_tokens" in complaint:
        return without("max_tokens") | {"max_completion_tokens": _MOST_TOKENS_WITH_REASONING}
    if "response_format" in options and _ABOUT_THE_FORMAT.search(complaint):
        is_schema = options["response_format"]["type"] == "json_schema"
        plainer = {"response_format": {"type": "json_object"}} if is_schema else {}
        return without("response_format") | plainer
    return None


def _reason(status: int, complaint: str) -> str:
    if 300 <= status < 400:
        return "redirect"
    if "budget" in complaint:
        return "budget"
    return "refused" if "content_filter" in complaint else _REASONS.get(status, "status")


def _retry_after(header: str) -> int | None:
    """Return the seconds to wait, from a Retry-After header that holds seconds or a date."""
    with suppress(ValueError, OverflowError):
        return max(math.ceil(float(header)), 0)
    with suppress(ValueError, OverflowError):
        return max(math.ceil(parsedate_to_datetime(header).timestamp() - time.time()), 0)
    return None


def _answer(body: bytes, seconds: float) -> Answer:
    try:
        completion = _Completion.model_validate_json(body)
    except ValidationError:
        raise LlmError("malformed" if body.strip() else "empty") from None
    choice, usage = next(iter(completion.choices), _Choice()), completion.usage or _Usage()
    if choice.message.refusal or choice.finish_reason == "content_filter":
        raise LlmError("refused")
    if choice.finish_reason == "length":
        raise LlmError("cut-off")
    if not (text := (choice.message.content or "").strip()):
        raise LlmError("empty")
    return Answer(
        text=text,
        tokens_in=usage.prompt_tokens or 0,
        tokens_out=usage.completion_tokens or 0,
        seconds=seconds,
    )
