"""`--llm`: scoring the pipeline with escalation, and the LLM alone."""

import asyncio
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pydantic import BaseModel, Field

from bench.benchmark import Figures, Outcome, Prediction, Report
from bench.scoring.result import Result
from causeline import Certainty, Depth, Document, Label, RunLevel
from causeline.config.endpoint import NO_CONNECTION, Endpoint, LlmError
from causeline.explain.voice import Voice
from causeline.llm.checking import Suggestion, check
from causeline.llm.escalation import is_in_doubt, send
from causeline.llm.question import Form, Question, Reply, question_about, read_reply, strict_object
from causeline.llm.store import Answer, Replies

# Every further question would fail in the same way.
_FATAL = frozenset({"key", "not-found", "redirect", "broken-off", "budget", *NO_CONNECTION})
_JUDGING = (
    "Compare a predicted Python error message with the recorded one. Answer with JSON alone: "
    '{"score": 0}. Give 1 for the same message, 0.75 for the same problem with small details missing, '
    "0.5 for a vague or partial match, 0.25 for a loose relation, and 0 for an unrelated message."
)
_GOOD_ENOUGH = 0.75


class _Judgement(BaseModel):
    score: float = Field(ge=0, le=1)


@dataclass(frozen=True)
class Llm:
    """An LLM to score. Its replies are kept as they come, so a restarted run asks only what is still open."""

    endpoint: Endpoint
    replies: Replies
    jobs: int
    judges: bool


class _Round:
    """The questions behind one result."""

    def __init__(self, llm: Llm) -> None:
        self._llm, self._turns = llm, asyncio.Semaphore(llm.jobs)
        self.answers: list[Answer] = []
        self.failures: list[str] = []
        self.resumed = 0

    async def ask(self, question: Question, form: type[Form]) -> Form | None:
        endpoint, replies = self._llm.endpoint, self._llm.replies
        try:
            async with self._turns:
                kept = replies.find(endpoint, question)
                answer = kept or await send(endpoint, question)
            self.answers.append(answer)
            self.resumed += kept is not None
            reply = read_reply(answer.text, form)
        except LlmError as error:
            if error.reason in _FATAL:
                raise
            self.failures.append(str(error))
            return None
        replies.keep(endpoint, question, answer)
        return reply

    def cost(self) -> Figures:
        seconds = [answer.seconds for answer in self.answers]
        return {
            "replies": len(seconds),
            "resumed": self.resumed,
            "failed": len(self.failures),
            "tokens in": sum(answer.tokens_in for answer in self.answers),
            "tokens out": sum(answer.tokens_out for answer in self.answers),
            "median seconds": statistics.median(seconds) if seconds else None,
            "longest seconds": max(seconds, default=None),
        }


def with_llm(results: Sequence[Result], llm: Llm) -> dict[str, Result]:
    """Return, by row name, each of the pipeline's results with escalation, and then the LLM alone."""
    rows = {
        f"With escalation, {each.description.conditions}": asyncio.run(_measure(each, llm, is_alone=False))
        for each in results
    }
    return rows | {"LLM alone": asyncio.run(_measure(results[0], llm, is_alone=True))}


async def _measure(local: Result, llm: Llm, *, is_alone: bool) -> Result:
    asked, judged = _Round(llm), _Round(llm)
    outcomes = await asyncio.gather(*(_outcome(each, asked, is_alone) for each in local.outcomes))
    scores, costs = local.benchmark.score(outcomes), {}
    if llm.judges and all(len(case.bugs) == 1 for case, _ in outcomes):
        marks = await asyncio.gather(*(_is_message_right(each, judged) for each in outcomes))
        scores = replace(
            scores, headline={**scores.headline, "judged message": 100 * statistics.fmean(marks)}
        )
        costs = {"judging": judged.cost()}
    name, how = ("llm-alone", "alone") if is_alone else ("escalated", "after escalation")
    description = replace(local.description, data=f"{local.description.data}, {llm.endpoint.model} {how}")
    if is_alone:
        description = replace(
            description, stages=(), run=RunLevel.NEVER, tests_given=False, code_was_run=False
        )
    failed = asked.failures + judged.failures
    return Result(
        benchmark=replace(local.benchmark, name=f"{local.benchmark.name}-{name}"),
        description=description,
        scores=replace(scores, tables={**scores.tables, "LLM": {"questions": asked.cost(), **costs}}),
        outcomes=outcomes,
        failures=[
            *(() if is_alone else local.failures),
            *(f"On {failed.count(each):,} questions: {each}" for each in dict.fromkeys(failed)),
        ],
    )


async def _outcome(outcome: Outcome, asked: _Round, is_alone: bool) -> Outcome:
    case, local = outcome
    diagnosis = None if is_alone else local.diagnosis
    if is_alone:
        local = Prediction(label=Label.NO_ERROR)
    elif not diagnosis or not is_in_doubt(diagnosis):
        return outcome
    document = Document(case.code)
    try:
        question = question_about(document, diagnosis, Voice())
    except LlmError as error:
        asked.failures.append(str(error))
        return case, local
    reply = await asked.ask(question, Reply)
    return case, _merged(local, check(reply, document, diagnosis, Depth.NUDGE) if reply else ())


def _merged(local: Prediction, suggestions: Sequence[Suggestion]) -> Prediction:
    """Merge in the LLM's claims, after the proven findings and before the pipeline's others."""
    if not suggestions:
        return local
    findings = local.diagnosis.findings if local.diagnosis else ()
    proved = [
        report
        for report, finding in zip(local.reports, findings, strict=True)
        if finding.certainty is Certainty.PROVEN
    ]
    claimed = [
        Report(each.label, each.cause.line, each.effect.line, (), each.exception) for each in suggestions
    ]
    reports: dict[tuple[Label, int], Report] = {}
    for report in (*proved, *claimed, *local.reports):
        reports.setdefault((report.label, report.effect), report)
    first = next(iter(reports.values()))
    return replace(
        local,
        label=first.label,
        reported=tuple(dict.fromkeys((*local.reported, *(each.label for each in claimed)))),
        rule=local.rule if proved else "llm",
        cause_line=first.cause,
        probability=local.probability if proved else None,
        reports=tuple(reports.values()),
    )


async def _is_message_right(outcome: Outcome, judged: _Round) -> bool:
    case, prediction = outcome
    if not prediction.reports or not (predicted := prediction.reports[0].exception):
        return False
    material = f"Recorded: {case.bugs[0].exception}: {case.bugs[0].message}\nPredicted: {predicted}"
    question = Question(_JUDGING, material, strict_object(score={"type": "number"}))
    judgement = await judged.ask(question, _Judgement)
    return judgement is not None and judgement.score >= _GOOD_ENOUGH
