"""Turns a Moodle quiz's responses into submissions, and tells which assignment each question is."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from causeline.config.course import Assignment
from causeline.core import counted
from causeline.instructor.report.quiz_table import HOW_TO_DOWNLOAD, Attempt, Response, read_table
from causeline.instructor.report.results import FileResult
from causeline.instructor.report.submissions import Submission, with_namesakes_apart
from causeline.instructor.report.unpacking import File, SubmissionsError

_OTHER_FORMATS = (".xlsx", ".xls", ".ods", ".json", ".html", ".pdf")
_DEFINED = re.compile(r"^(?:def|class)\s+(\w+)", re.M)
_CODE = re.compile(r"\w\(|\w\s*=")
_LEAST_LIKENESS = 0.8
_REMEDY = "Say which assignment a question is with --question, as in --question 2=NAME."


@dataclass
class Quiz:
    """Each response as a submission of its own with its assignment, and results for who answered nothing."""

    submissions: list[Submission] = field(default_factory=list)
    responses: list[tuple[Submission, Assignment | None]] = field(default_factory=list)
    absent: list[FileResult] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def is_table(source: Path) -> bool:
    """Whether the file is to be read as a table. Raises SubmissionsError for one in another format."""
    if source.is_file() and source.suffix.lower() in _OTHER_FORMATS:
        raise SubmissionsError(f"{source} is neither a zip nor a quiz's .csv file. {HOW_TO_DOWNLOAD}")
    return source.is_file() and source.suffix.lower() in (".csv", ".tsv")


def read_quiz(
    path: Path, assignments: Sequence[Assignment], stated: Mapping[int, Assignment], store: Path
) -> Quiz:
    """Store each student's last response to each question. `stated` are the instructor's own matches."""
    numbers, attempts = read_table(path)
    if unknown := stated.keys() - numbers:
        raise SubmissionsError(f"{path} has no question {min(unknown)}, which --question names.")
    quiz, students = Quiz(), _last_responses(attempts)
    if len(students) < len(attempts):
        quiz.warnings.append("Of a student's several attempts, the last response in the table was checked.")
    columns = {n: [own[n] for own in students.values() if n in own] for n in numbers}
    # The others are questions of another kind, such as a multiple choice.
    programs = {n: column for n, column in columns.items() if n in stated or _holds_code(column)}
    matches = (
        _matches(programs, assignments, stated, quiz.warnings) if assignments else dict.fromkeys(programs)
    )
    if not matches:
        lack = f"question that can be told to be one of the course's. {_REMEDY}" if programs else "program."
        raise SubmissionsError(f"{path} has no {lack}")
    store.mkdir()
    for student, own in students.items():
        quiz.submissions.append(student)
        for number in (each for each in matches if each in own):
            file = File((f"response_{number}.py",), store / str(len(quiz.responses)))
            file.stored.write_bytes(f"{own[number].code}\n".encode(errors="replace"))
            # A random question is another one for each student.
            by_text = None if number in stated else _by_text(own[number].question, assignments)
            quiz.responses.append((replace(student, files=(file,)), by_text or matches[number]))
        if own.keys().isdisjoint(matches):
            names = dict.fromkeys(each.name if each else None for each in matches.values())
            blank = FileResult(student=student.student, id=student.number, file="", is_missing=True)
            quiz.absent += [replace(blank, assignment=name) for name in names]
    return quiz


def _last_responses(attempts: Sequence[Attempt]) -> dict[Submission, dict[int, Response]]:
    students: dict[Submission, dict[int, Response]] = {}
    for attempt in attempts:
        students.setdefault(Submission(attempt.student, attempt.id), {}).update(attempt.responses)
    return dict(zip(with_namesakes_apart(list(students)), students.values(), strict=True))


def _holds_code(column: Sequence[Response]) -> bool:
    return 0 < len(column) <= 3 * sum(bool(_CODE.search(each.code)) for each in column)


def _matches(
    columns: Mapping[int, Sequence[Response]],
    assignments: Sequence[Assignment],
    stated: Mapping[int, Assignment],
    warnings: list[str],
) -> dict[int, Assignment | None]:
    """Match the questions by their text or their functions' names, or else all of them by their order."""
    told = {
        n: found for n, column in columns.items() if (found := stated.get(n) or _told(column, assignments))
    }
    left = [number for number in columns if number not in told]
    free = [each for each in assignments if each not in told.values()]
    if left and len(left) == len(free):
        told |= zip(left, free, strict=True)
        if len(assignments) > 1:
            pairs = ", ".join(f"question {number} for '{told[number].name}'" for number in left)
            warnings.append(f"Going by their order alone, the report takes {pairs}. {_REMEDY}")
    elif left and told:
        listed = ", ".join(map(str, left))
        warnings.append(
            f"{counted(len(left), 'question')} ({listed}) fit no assignment, and went unchecked. {_REMEDY}"
        )
    return dict(sorted(told.items()))


def _told(column: Sequence[Response], assignments: Sequence[Assignment]) -> Assignment | None:
    texts = dict.fromkeys(each.question for each in column)
    if by_text := next(filter(None, (_by_text(text, assignments) for text in texts)), None):
        return by_text
    defined = Counter(name for each in column for name in set(_DEFINED.findall(each.code)))
    shares = [sum(defined[name] for name in set(_called(each))) / max(len(column), 1) for each in assignments]
    return _clear_best(assignments, shares, least=1 / 3)


def _called(assignment: Assignment) -> Iterator[str]:
    for test in assignment.tests:
        yield from re.findall(r"(\w+)\(", test.call or test.code or "")


def _by_text(question: str, assignments: Sequence[Assignment]) -> Assignment | None:
    """Return the assignment whose statement has the question's words. Moodle writes bold ones in capitals."""
    if not (words := _words(question)):
        return None
    statements = (_words(each.statement) for each in assignments)
    return _clear_best(assignments, [len(words & s) / len(words | s) for s in statements], _LEAST_LIKENESS)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+", text.casefold()))


def _clear_best(assignments: Sequence[Assignment], scores: list[float], least: float) -> Assignment | None:
    best = max(scores, default=0)
    return assignments[scores.index(best)] if best >= least and scores.count(best) == 1 else None
