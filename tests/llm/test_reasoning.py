"""Models that think before they answer, and what a question costs when it fails."""

import json

import pytest

from causeline.config.endpoint import LlmError, find_endpoint
from causeline.llm.question import Reply, read_reply
from causeline.llm.store import users_store
from llm.stand_in import PROGRAM, claim, claiming, completion, failure

ANSWER = json.dumps({"errors": [claim()]})
DRAFT = json.dumps({"errors": [claim(cause=4)]})
QUOTING = json.dumps({"errors": [claim(explanation="It prints </think> here.")]})


def limit_of(request):
    return request.get("max_tokens") or request["max_completion_tokens"]


def left():
    return users_store().left_today(find_endpoint())


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content", "not_shown"])
def test_a_model_may_think_for_thousands_of_tokens(explain, llm, field):
    def think(request):
        is_enough = limit_of(request) > 9000
        return completion(*(ANSWER, "stop") if is_enough else ("", "length"), **{field: "Let me see."})

    llm.answers = [think]
    out = explain("--yes")[1]
    assert "AI-written" in out and "Let me see" not in out and "19 of 20" in out
    assert len(llm.requests) == 1


@pytest.mark.parametrize(
    ("status", "complaint", "most"),
    [
        (400, "max_tokens is too large: 16000. This model supports at most 4096 completion tokens", 4000),
        (400, "'max_tokens' or 'max_completion_tokens' is too large", 4000),
        (400, "This model's maximum context length is 4096 tokens", 1500),
        (402, "This request requires more credits, or fewer max_tokens", 1500),
        (413, "Request too large on tokens per minute", 4000),
        (429, "Rate limit exceeded. Limit type: tokens", 1500),
    ],
)
def test_a_server_that_refuses_so_many_tokens_is_asked_for_fewer(explain, llm, status, complaint, most):
    llm.answers = [
        lambda request: failure(status, complaint) if limit_of(request) > most else claiming(claim())
    ]
    assert "19 of 20" in explain("--yes")[1]
    assert limit_of(llm.requests[-1]) == most


def test_a_server_that_refuses_every_limit(explain, llm):
    llm.answers = [failure(400, "This model's maximum context length is 512 tokens")]
    assert "HTTP 400" in explain("--yes")[2]
    assert list(map(limit_of, llm.requests)) == [16_000, 4000, 1500]


@pytest.mark.parametrize(
    "answer",
    [
        completion("", reasoning=ANSWER),
        completion(None, reasoning_content=ANSWER),
        completion([{"type": "thinking", "thinking": [{"text": DRAFT}]}, {"type": "text", "text": ANSWER}]),
    ],
)
def test_the_answer_is_found_wherever_a_server_puts_it(explain, llm, answer):
    llm.answers = [answer]
    assert "caused by line 1" in explain("--yes")[1]


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        (f"Perhaps {DRAFT}? No.\n</think>\n\n{ANSWER}", ANSWER),
        (f"{DRAFT}\n</think>\n```json\n{ANSWER}\n```", ANSWER),
        (f"<think>It has {{x}} and </think> in it.</think>{ANSWER}", ANSWER),
        (f"A set {{1}}.</think>{QUOTING}", QUOTING),
        (QUOTING, QUOTING),
        (f"```json\n{QUOTING}\n```", QUOTING),
    ],
)
def test_thoughts_are_left_out_with_or_without_their_opening_tag(text, answer):
    assert read_reply(text, Reply) == Reply.model_validate_json(answer)


@pytest.mark.parametrize("text", [f"<think>{DRAFT}", f"So {DRAFT}</think>", f"{DRAFT}</think>I can't say."])
def test_a_draft_in_the_thoughts_is_no_answer(text):
    with pytest.raises(LlmError, match="wasn't in the form"):
        read_reply(text, Reply)


@pytest.mark.parametrize(
    "answer",
    [completion("", "length", reasoning=DRAFT), completion("", reasoning=f"So {DRAFT}"), failure(500)],
)
def test_a_question_that_fails_is_given_back(explain, llm, answer):
    llm.answers = [answer]
    assert (explain("--yes")[0], left()) == (2, 20)


def test_failures_that_may_cost_money_are_given_back_only_as_often_as_the_allowance(
    explain, llm, monkeypatch
):
    monkeypatch.setenv("CAUSELINE_LLM_DAILY_LIMIT", "2")
    llm.answers = [completion("", "length")]
    said = [explain("--yes", text=PROGRAM + "\n" * n)[2] for n in range(5)]
    assert ["cut off" in each for each in said] == [True] * 4 + [False]
    assert "is used up" in said[-1] and len(llm.requests) == 4
