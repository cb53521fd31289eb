"""One question to an OpenAI-compatible server. Importing this takes a second, so do it when first needed."""

import asyncio
import math
import re
import ssl
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import httpx2
import openai
from pydantic import BaseModel, Field, ValidationError

from causeline.config.endpoint import Endpoint, LlmError
from causeline.llm.connection import SECONDS_TO_CONNECT, failure_of, http_client, proxy_refusal
from causeline.llm.question import Question
from causeline.llm.store import Answer

# Reasoning counts towards the limit, and no name says which models reason. The later limits are for
# servers that refuse an earlier one.
_TOKEN_LIMITS = (16_000, 4000, 1500)
_MOST_WAITS = 2
_LONGEST_WAIT = 20
_ABOUT_THE_FORMAT = re.compile("response.format|schema|json.object|grammar")
_ABOUT_TOKENS = re.compile(r"max_\w*tokens|context.(?:length|window|size)|tokens per|\btpm\b|type: tokens")
_REASONS = {401: "key", 403: "key", 404: "not-found"}


class _Part(BaseModel):
    type: str
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning: object = None
    reasoning_content: object = None

    @property
    def text(self) -> str:
        content = self.content or ""
        if isinstance(content, list):
            content = "".join(part.text for part in content if part.type == "text")
        # A schema can keep a model from ending its thoughts, and a server then takes the answer for them.
        thoughts = str(self.reasoning or self.reasoning_content).strip()
        return content.strip() or (thoughts if thoughts.startswith("{") and thoughts.endswith("}") else "")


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
    except TimeoutError:
        raise LlmError("time-out", host=endpoint.host, seconds=round(endpoint.seconds)) from None
    except (openai.APIError, httpx2.HTTPError, httpx2.InvalidURL, ssl.SSLError) as error:
        raise failure_of(error, endpoint) from None
    return _answer(body, time.monotonic() - started)


def _client(endpoint: Endpoint) -> openai.AsyncOpenAI:
    # The SDK never holds the key, so it can't log it. Its retries would pay twice for a slow answer.
    return openai.AsyncOpenAI(
        api_key="unused",
        base_url=endpoint.url,
        http_client=http_client(endpoint),
        max_retries=0,
        timeout=httpx2.Timeout(None, connect=SECONDS_TO_CONNECT),
    )


async def _negotiate(client: openai.AsyncOpenAI, endpoint: Endpoint, question: Question) -> bytes:
    messages = [
        {"role": "system", "content": question.instructions},
        {"role": "user", "content": question.material},
    ]
    schema = {"name": "reply", "strict": True, "schema": question.schema}
    options: dict[str, Any] = {
        "temperature": 0,
        "max_tokens": _TOKEN_LIMITS[0],
        "response_format": {"type": "json_schema", "json_schema": schema},
    }
    waits = 0
    while True:
        try:
            # Not `with_raw_response`, which the SDK marks with a header that we take away.
            body = {"model": endpoint.model, "messages": messages, **options}
            return (await client.post("/chat/completions", cast_to=httpx2.Response, body=body)).content
        except openai.APIStatusError as error:
            status, complaint = error.status_code, error.response.text.lower()
            seconds = _retry_after(error.response.headers.get("retry-after", "")) if status == 429 else None
            if seconds is not None and seconds <= _LONGEST_WAIT and waits < _MOST_WAITS:
                waits += 1
                await asyncio.sleep(seconds)
            elif simpler := _simpler(options, status, complaint):
                options = simpler
            else:
                raise _refusal(endpoint, status, complaint, seconds) from None


def _simpler(options: dict[str, Any], status: int, complaint: str) -> dict[str, Any] | None:
    """Return options that avoid what the server complains of, or None if there are none."""

    def without(name: str) -> dict[str, Any]:
        return {key: value for key, value in options.items() if key != name}

    is_invalid = status in (400, 422, 500, 501)
    if is_invalid and "temperature" in options and "temperature" in complaint:
        return without("temperature")
    if is_invalid and "max_tokens" in options and "max_completion_tokens" in complaint:
        return without("max_tokens") | {"max_completion_tokens": options["max_tokens"]}
    limit = "max_tokens" if "max_tokens" in options else "max_completion_tokens"
    lower = next((each for each in _TOKEN_LIMITS if each < options[limit]), None)
    # A gateway may hold the whole limit against a budget, or against the tokens that it allows a minute.
    if (is_invalid or status in (402, 413, 429)) and lower and _ABOUT_TOKENS.search(complaint):
        return options | {limit: lower}
    if is_invalid and "response_format" in options and _ABOUT_THE_FORMAT.search(complaint):
        is_schema = options["response_format"]["type"] == "json_schema"
        plainer = {"response_format": {"type": "json_object"}} if is_schema else {}
        return without("response_format") | plainer
    return None


def _refusal(endpoint: Endpoint, status: int, complaint: str, seconds: int | None) -> LlmError:
    if seconds is not None:
        return LlmError("busy", host=endpoint.host, seconds=max(seconds, 1))
    if status == 407 and endpoint.proxy:
        return proxy_refusal(endpoint, status)
    return LlmError(_reason(status, complaint), host=endpoint.host, status=status)


def _reason(status: int, complaint: str) -> str:
    if 300 <= status < 400:
        return "redirect"
    if status == 429 or "budget" in complaint:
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
    if not (text := choice.message.text):
        raise LlmError("empty")
    return Answer(
        text=text,
        tokens_in=usage.prompt_tokens or 0,
        tokens_out=usage.completion_tokens or 0,
        seconds=seconds,
    )
