"""The student corpus as a benchmark."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError

from bench.benchmark import Benchmark, Case, Figures, Outcome, Scores, sampled_rows
from bench.datasets.corpus import Problem, read_corpus
from bench.metrics import NO_CRASH, Classified, crash_class, share
from bench.records import DataError, first_complaint
from causeline import Assignment, Label
from causeline.source.program import Program
from causeline.stages.run.classics import classic_functions

SCORING_NOTE = (
    "Macro F1 is over the labels that the data has. In 'macro F1 of all 14', as in PyMETA's paper, a label "
    "that the data lacks counts 0. Crash macro F1 is over the data's run-time errors and one class for "
    "NoError and LogicError, among the programs that compile. A correct program is given a crash when it "
    "gets any label but those two. It is accused when it gets an error "
    "label or a finding above 'possible'. A wrong answer is noticed when it gets any error label. "
    "The share of labels that agree is the accuracy. The cause line is "
    "right when the first finding blames a line that the author went on to change; it is scored over the "
    "wrong answers whose next version is known, and most of those show only when the tests are given."
)


def load(
    folder: Path,
    split: str,
    *,
    compiling: bool = False,
    with_causes: bool = False,
    from_reference: bool = False,
    limit: int | None = None,
) -> Benchmark:
    """Load a split of the corpus as a benchmark, or a seeded random sample of `limit` programs.

    `compiling` keeps only the programs whose label is not a compile error. `with_causes` keeps only the
    wrong answers whose cause lines are known. With `from_reference`, a program has its problem's reference
    and first test, or neither, and one that is the reference itself is left out.
    """
    corpus = read_corpus(folder / split)
    problems = {problem.id: problem for _, problem in corpus}
    assignments = {
        name: assignment(
            _example(problem) if from_reference else problem.tests,
            problem.prelude,
            f"{folder / split / 'problems.jsonl'}, id {name!r}",
        )
        for name, problem in problems.items()
    }
    cases = [
        Case(
            id=submission.id,
            code=submission.code,
            gold=submission.label,
            assignment=assignments[problem.id],
            source=submission.source,
            cause_lines=submission.cause_lines,
            reference=(problem.reference or "") if from_reference and _example(problem) else "",
        )
        for submission, problem in corpus
        if not (compiling and submission.label.is_compile_error)
        and (not with_causes or (submission.cause_lines and submission.label is Label.LOGIC_ERROR))
    ]
    suffix, subset = "", ""
    if with_causes:
        suffix, subset = "-causes", "wrong answers with known causes"
    elif compiling:
        suffix, subset = "-compiling", "programs that compile"
    if not cases:
        raise DataError(f"{folder / split} has no {subset or 'programs'}.")
    benchmark = Benchmark(
        name=f"students-{split}{suffix}",
        data=f"The student corpus, {split} split" + (subset and f", {subset}"),
        origin=str(folder / split),
        cases=cases,
        score=score,
        notes=[SCORING_NOTE],
    )
    return _sample(_without_references(benchmark) if from_reference else benchmark, limit)


def _example(problem: Problem) -> list[dict[str, str]]:
    """Return the problem's first test alone, or no test if there is no reference to generate more from."""
    return problem.tests[:1] if (problem.reference or "").strip() else []


def _without_references(benchmark: Benchmark) -> Benchmark:
    """Leave out the programs that are their own reference, as they can't fail tests that are made from it."""
    cases = [case for case in benchmark.cases if not case.reference or case.code != case.reference]
    if not cases:
        raise DataError(f"{benchmark.origin} has no programs but the references themselves.")
    note = f"Programs left out for being the reference itself: {len(benchmark.cases) - len(cases):,}."
    return replace(
        benchmark,
        name=f"{benchmark.name}-from-reference",
        data=f"{benchmark.data}, with tests from each problem's reference and first test",
        cases=cases,
        notes=[*benchmark.notes, note],
    )


def _sample(benchmark: Benchmark, limit: int | None) -> Benchmark:
    rows = sampled_rows(len(benchmark.cases), limit)
    if len(rows) == len(benchmark.cases):
        return benchmark
    return replace(
        benchmark,
        name=f"{benchmark.name}-{len(rows)}",
        data=f"{benchmark.data}, a random sample",
        cases=[benchmark.cases[row] for row in rows],
    )


def assignment(tests: list[dict[str, str]], prelude: str, place: str) -> Assignment:
    """Build a problem's assignment. All have one name, so the pipeline can't tell which problem it is."""
    fields = {"name": "Exercise", "files": ["*.py"], "prelude": prelude, "tests": tests}
    try:
        return Assignment.model_validate(fields)
    except ValidationError as error:
        raise DataError(f"{place}: {first_complaint(error)}.") from error


def score(outcomes: Sequence[Outcome]) -> Scores:
    classified, labels = _classify(outcomes), [label.value for label in Label]
    tables = {"class": classified.per_class()}
    if sources := sorted({case.source for case, _ in outcomes if case.source}):
        tables["source"] = {
            source: _source_figures([outcome for outcome in outcomes if outcome[0].source == source])
            for source in sources
        }
    if wrong := _wrong_answers(outcomes):
        tables["wrong answers"] = wrong
    return Scores(
        headline={
            **classified.summary(),
            "macro F1 of all 14": replace(classified, classes=labels).f1("macro"),
            "crash macro F1": _crash_macro_f1(outcomes),
            "correct given a crash": share(
                crash_class(prediction.label) != NO_CRASH
                for case, prediction in outcomes
                if case.gold == Label.NO_ERROR
            ),
            "correct accused": share(_accusations(outcomes)),
            "cause line right": share(_cause_hits(outcomes)),
        },
        tables=tables,
        confusion=classified.confusion(labels),
    )


def _classify(outcomes: Sequence[Outcome]) -> Classified:
    gold = [str(case.gold) for case, _ in outcomes]
    predicted = [prediction.label.value for _, prediction in outcomes]
    return Classified(gold, predicted, classes=[label.value for label in Label if label in gold])


def _crash_macro_f1(outcomes: Sequence[Outcome]) -> float | None:
    """Return macro F1 over NoCrash and the gold's run-time errors, or None if no program compiles."""
    compiling = [outcome for outcome in outcomes if not Label(outcome[0].gold).is_compile_error]
    gold = [crash_class(Label(case.gold)) for case, _ in compiling]
    predicted = [crash_class(prediction.label) for _, prediction in compiling]
    return Classified(gold, predicted, classes=sorted({NO_CRASH, *gold})).f1("macro") if gold else None


def _accusations(outcomes: Sequence[Outcome]) -> list[bool]:
    return [
        prediction.label.is_error or bool(prediction.reported)
        for case, prediction in outcomes
        if case.gold == Label.NO_ERROR
    ]


def _notices(outcomes: Sequence[Outcome]) -> list[bool]:
    return [prediction.label.is_error for case, prediction in outcomes if case.gold == Label.LOGIC_ERROR]


def _wrong_answers(outcomes: Sequence[Outcome]) -> dict[str, Figures]:
    """Return the wrong answers noticed in each source, also apart by whether they hold a classic exercise."""
    groups: dict[str, list[Outcome]] = defaultdict(list)
    for case, prediction in outcomes:
        if case.gold == Label.LOGIC_ERROR and case.source:
            program = Program.of(case.code)
            where = "in" if program and classic_functions(program) else "outside"
            for name in ("all", case.source, f"{case.source}, {where} the bank"):
                groups[name].append((case, prediction))
    return {
        name: {"programs": len(each), "noticed": share(_notices(each))}
        for name, each in sorted(groups.items(), key=lambda item: (item[0] != "all", item[0]))
    }


def _cause_hits(outcomes: Sequence[Outcome]) -> list[bool]:
    return [
        prediction.cause_line in case.cause_lines
        for case, prediction in outcomes
        if case.gold == Label.LOGIC_ERROR and case.cause_lines
    ]


def _source_figures(outcomes: Sequence[Outcome]) -> Figures:
    classified, accusations = _classify(outcomes), _accusations(outcomes)
    return {
        "programs": len(outcomes),
        "macro F1": classified.f1("macro"),
        "labels agree": classified.accuracy(),
        "correct": len(accusations),
        "correct accused": share(accusations),
        "cause line right": share(_cause_hits(outcomes)),
    }
