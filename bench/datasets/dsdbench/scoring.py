"""DSDBench's measures. Its conventions about lines are applied here, and nowhere in the product."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass

from bench.benchmark import Bug, Case, Figures, Outcome, Report, Scores
from bench.datasets.dsdbench.text import exception_in
from causeline import Document

_DIMENSIONS = ("cause", "effect", "type", "message")
_BASELINE = "Plain traceback"

_Marks = Mapping[str, bool | None]
"""For each dimension, whether the answer is right. None is no answer."""


@dataclass(frozen=True)
class _Answer:
    """A report in DSDBench's terms."""

    cause: str
    effect: str
    exception: str
    message: str | None
    crashing: str


def score_single(outcomes: Sequence[Outcome]) -> Scores:
    ours = [_marks(case, prediction.reports[:1]) for case, prediction in outcomes]
    has_origins = all(case.source for case, _ in outcomes)
    columns = ["cause", *["adjusted cause"] * has_origins, *_DIMENSIONS[1:]]
    is_hop = [not _same(case.bugs[0].cause, case.bugs[0].effect) for case, _ in outcomes]
    groups = {"single-hop": [not hop for hop in is_hop], "multi-hop": is_hop}
    baselines, traced = {}, None
    if all(prediction.traceback is not None for _, prediction in outcomes):
        plain = [_marks(case, prediction.traceback or ()) for case, prediction in outcomes]
        if has_origins:
            traced = groups["multi-hop, injected and reproduced"] = [
                hop and case.source == "injected" and bool(marks["effect"] and marks["type"])
                for hop, (case, _), marks in zip(is_hop, outcomes, plain, strict=True)
            ]
        baselines[_BASELINE] = _headline(plain, columns, traced)
    by_hops = {
        name: {"bugs": sum(chosen), **_accuracies(_among(ours, chosen), columns)}
        for name, chosen in groups.items()
    }
    return Scores(
        headline=_headline(ours, columns, traced),
        baselines=baselines,
        tables={
            "dimension": {name: _measures([each[name] for each in ours]) for name in columns},
            "hops": by_hops,
        },
    )


def score_multi(outcomes: Sequence[Outcome]) -> Scores:
    ours = [(case, prediction.reports) for case, prediction in outcomes]
    plain = [(case, each.traceback) for case, each in outcomes if each.traceback is not None]
    marks = [_whole_marks(*pair) for pair in ours]
    return Scores(
        headline=_multi_headline(ours),
        baselines={_BASELINE: _multi_headline(plain)} if plain else {},
        tables={"dimension": {name: _measures([each[name] for each in marks]) for name in marks[0]}},
    )


def _answer(case: Case, report: Report) -> _Answer:
    lines = [line.strip() for line in Document(case.code).lines]
    chain = [lines[line - 1] for line in (*report.calls, report.effect)]
    effect = next((line for line in chain if line != "main()"), chain[-1])
    foreseen = report.error_name or report.label.value
    exception, message = exception_in(report.exception) if report.exception else (foreseen, None)
    return _Answer(lines[report.cause - 1], effect, exception, message, chain[-1])


def _same(first: str, second: str) -> bool:
    return first.strip().casefold() == second.strip().casefold()


def _marks(case: Case, reports: Sequence[Report]) -> _Marks:
    if not reports:
        return dict.fromkeys((*_DIMENSIONS, "adjusted cause"))
    answer, bug = _answer(case, reports[0]), case.bugs[0]
    pairs = zip(_DIMENSIONS, astuple(answer), astuple(bug), strict=False)
    marks = {name: None if ours is None else _same(ours, gold) for name, ours, gold in pairs}
    is_excused = case.source == "natural" and _same(answer.crashing, bug.cause)
    return {**marks, "adjusted cause": marks["cause"] or is_excused}


def _whole_marks(case: Case, reports: Sequence[Report]) -> _Marks:
    """Mark a script all or nothing: it needs as many findings as bugs, each right, in any order."""
    answers = [_answer(case, report) for report in reports]

    def is_right(*places: int) -> bool | None:
        def tally(items: Sequence[_Answer] | Sequence[Bug]) -> Counter[tuple[str, ...]]:
            return Counter(
                tuple(str(astuple(item)[at]).strip().casefold() for at in places) for item in items
            )

        is_answered = answers and all(astuple(each)[at] is not None for each in answers for at in places)
        return tally(answers) == tally(case.bugs) if is_answered else None

    return {**{name: is_right(at) for at, name in enumerate(_DIMENSIONS)}, "all four": is_right(0, 1, 2, 3)}


def _multi_headline(pairs: Sequence[tuple[Case, Sequence[Report]]]) -> Figures:
    named = [
        any(_same(_answer(case, report).cause, bug.cause) for report in reports[: len(case.bugs) + 1])
        for case, reports in pairs
        for bug in case.bugs
    ]
    marks = [_whole_marks(*pair) for pair in pairs]
    return {"causes named": _share(sum(named), len(named)), **_accuracies(marks, list(marks[0]))}


def _headline(marks: Sequence[_Marks], columns: Sequence[str], traced: Sequence[bool] | None) -> Figures:
    figures = dict(_accuracies(marks, columns))
    if traced is not None:
        figures["multi-hop cause"] = _accuracies(_among(marks, traced), ["cause"])["cause"]
    return figures


def _among(marks: Sequence[_Marks], chosen: Sequence[bool]) -> list[_Marks]:
    return [each for each, is_chosen in zip(marks, chosen, strict=True) if is_chosen]


def _accuracies(marks: Sequence[_Marks], columns: Sequence[str]) -> Figures:
    return {name: _share(sum(bool(each[name]) for each in marks), len(marks)) for name in columns}


def _measures(marks: Sequence[bool | None]) -> Figures:
    """Return the measures of one dimension. As its authors count, a wrong answer costs recall too."""
    right, answered = marks.count(True), len(marks) - marks.count(None)
    return {
        "precision": _share(right, answered),
        "recall": _share(right, len(marks)),
        "F1": _share(2 * right, answered + len(marks)),
        "accuracy": _share(right, len(marks)),
    }


def _share(part: int, whole: int) -> float | None:
    return 100 * part / whole if whole else None
