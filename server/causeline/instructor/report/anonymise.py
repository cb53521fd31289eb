"""Takes the students' names out of the results, as far as the names of their files and folders tell them."""

import builtins
import keyword
import re
import secrets
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import permutations
from pathlib import PurePosixPath

from causeline.core import Conclusion, Diagnosis, Document, Piece, printable
from causeline.instructor.report.results import FileResult, Line, Place, filled_in
from causeline.instructor.report.submissions import Submission
from causeline.source.reading import is_program

HIDDEN = "[name]"

_STRING_OR_COMMENT = re.compile(
    r"""(?P<docstring>^[ \t]*[rRuU]?(?P<quotes>\"\"\"|''').*?(?:(?P=quotes)|\Z))
    | (?P<long>\"\"\"|''').*?(?P=long)
    | (?P<comment>(?:[#＃]|^[ \t]*//|^__(?:author|credits|email)__)[^\n]*)
    | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*'""",
    re.M | re.S | re.X,
)
_HAN = "\u3400-\u9fff"
# A word also ends where a capital follows a small letter, as in `annsTotal`.
_WORD = re.compile(rf"[^\W\d_{_HAN}](?:(?<![a-zß-ÿ])[A-Z]|[^\W\dA-Z_{_HAN}])*|\d+|[{_HAN}]+")
_ADDRESS = re.compile(r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|(?:/home/|/Users/|\\+Users\\+)[^/\\'\"]+", re.I)
_MODULE = re.compile(r"\b\w{1,100}\.py\b")
_PYTHON_NAMES = frozenset({*keyword.kwlist, *dir(builtins)})
_GENERIC_WORDS = frozenset({"anonymous", "group", "participant", "student", "team", "user"})
_SHORTEST_NUMBER = 5
_LONGEST_NAME = 4


@dataclass(frozen=True)
class Names:
    """Students' names, in lower case and without accents.

    `whole` names have their words run together, in any order. `fused` are those that came without a space,
    so that where one word ends is unknown.
    """

    whole: frozenset[str]
    words: frozenset[str]
    fused: frozenset[str]

    @classmethod
    def of(cls, submissions: Iterable[Submission]) -> "Names":
        whole: set[str] = set()
        words: set[str] = set()
        fused: set[str] = set()
        for submission in submissions:
            own = [_plain(word) for word in _WORD.findall(submission.student)]
            letters = [word for word in own if not word.isdecimal() and word not in _GENERIC_WORDS]
            orders = permutations(letters) if len(letters) <= _LONGEST_NAME else [tuple(letters)]
            whole.update(map("".join, (own, *orders, *permutations(letters, 2))))
            words.update(word for word in letters if len(word) > 1)
            fused.update(letters if len(letters) == 1 else ())
            # A Chinese name is one word, and the given name is its end.
            whole.update(word[-2:] for word in letters if _is_chinese(word))
            whole.update(filter(_is_chinese, letters))
            # A quiz's table gives a user name, or an address that starts with one.
            whole.add("".join(map(_plain, _WORD.findall(submission.number.partition("@")[0]))))
            paths = " ".join(part for file in submission.files for part in file.parts)
            numbers = re.findall(r"\d+", f"{submission.student} {submission.number} {paths}")
            whole.update(number for number in numbers if len(number) >= _SHORTEST_NUMBER)
        long_enough = (name for name in whole if len(name) >= (_SHORTEST_NUMBER if name.isdecimal() else 2))
        return cls(frozenset(long_enough), frozenset(words), frozenset(fused))


def filled_in_without_comments(blank: FileResult, conclusion: Conclusion, diagnosis: Diagnosis) -> FileResult:
    """As `filled_in`, without comments and docstrings, where students sign their work in any spelling."""
    removed: list[str] = []

    def blanked(match: re.Match[str]) -> str:
        if not (text := match["docstring"] or match["comment"]):
            return match[0]
        lines = text.split("\n")
        removed.extend(printable(line.strip()) for line in lines if len(line.strip(" \t#'\"")) > 1)
        indent = text[: len(text) - len(text.lstrip())]
        return indent + ("# …" if match["comment"] else '"""…"""') + "\n" * (len(lines) - 1)

    def unquoted(piece: Piece) -> str:
        text = piece.text
        for comment in removed if piece.is_code else ():
            # A message may cut short what it quotes.
            if (start := text.find(comment[:8])) >= 0 and comment.startswith(text[start:].rstrip("…")):
                text = text[:start] + "…"
            text = text.replace(comment, "…")
        return text

    @cache
    def bare(file: Document) -> Document:
        return replace(file, text=_STRING_OR_COMMENT.sub(blanked, file.source))

    # A message may quote the comments of any file that it points into, even if none of its lines are shown.
    places = (span for each in diagnosis.findings for span in (*each.calls, *(s.place for s in each.steps)))
    for file in (conclusion.document, *(span.inside.document for span in places if span.inside)):
        bare(file)
    return filled_in(blank, conclusion, diagnosis, bare).rewritten(unquoted)


def without_names(results: Sequence[FileResult], submissions: Sequence[Submission]) -> list[FileResult]:
    """Return the results with students numbered at random, as alphabetical order would give them away."""
    students = sorted({each.student for each in results})
    secrets.SystemRandom().shuffle(students)
    aliases = {student: f"Student {number}" for number, student in enumerate(students, 1)}
    everyones = Names.of(submissions)
    owns = {each.student: Names.of([each]) for each in submissions}
    files: Counter[str] = Counter()
    hidden = []
    for result in results:
        files[result.student] += bool(result.file)
        suffix = PurePosixPath(result.file).suffix.lower() if is_program(result.file) else ""
        file = f"file {files[result.student]}{suffix}" if result.file else ""
        result = _scrubbed_result(result, owns[result.student], everyones)
        hidden.append(replace(result, student=aliases[result.student], file=file, id="", is_late=False))
    return hidden


def _scrubbed_result(result: FileResult, own: Names, everyones: Names) -> FileResult:
    file_name = PurePosixPath(result.file).name

    def change(piece: Piece) -> str:
        text = piece.text.replace(file_name, "[file]") if "." in file_name else piece.text
        if piece.is_code:
            return scrubbed(text, own, everyones)
        return _scrubbed_prose(
            _MODULE.sub(lambda name: scrubbed(name[0], own, everyones), text), own, everyones
        )

    def place(old: Place) -> Place:
        return replace(old, file=scrubbed(PurePosixPath(old.file).name, own, everyones))

    problems = (
        replace(
            each,
            # A student's own exception may be named after them.
            error=each.error
            if each.error in (each.label, *_PYTHON_NAMES)
            else change(Piece(each.error, True)),
            lines=tuple(Line(place(line.place), change(Piece(line.text, True))) for line in each.lines),
            cause_inside=each.cause_inside and place(each.cause_inside),
            effect_inside=each.effect_inside and place(each.effect_inside),
        )
        for each in result.problems
    )
    return replace(result, problems=tuple(problems)).rewritten(change)


def scrubbed(code: str, own: Names, everyones: Names) -> str:
    """Hide the names in code. A classmate's lone name goes only if capitalised: `mark` may be a variable."""

    def is_a_name(word: str) -> bool:
        plain = _plain(word)
        if word in _PYTHON_NAMES:
            return False
        if plain in own.words or plain in everyones.whole:
            return True
        if word[0].isupper() and plain in everyones.words:
            return True
        # Canvas runs the names together, as in `smithbob`.
        is_long_enough = len(plain) >= (2 if word.istitle() else 3)
        return is_long_enough and any(name.startswith(plain) or name.endswith(plain) for name in own.fused)

    code = _without(code, _whole_names(code, everyones))
    return _without(code, (word.span() for word in _WORD.finditer(code) if is_a_name(word[0])))


def _scrubbed_prose(text: str, own: Names, everyones: Names) -> str:
    """Hide whole names, and the author's own with a capital inside a sentence, as in the name of a class.

    So Causeline's sentences keep their words in a class with a Will.
    """
    capitalised = (
        word for word in _WORD.finditer(text) if word[0].istitle() and _plain(word[0]) in own.words
    )
    inner = (word.span() for word in capitalised if text[: word.start()].rstrip()[-1:] not in ("", ".", "?"))
    return _without(text, [*_whole_names(text, everyones), *inner])


def _whole_names(text: str, names: Names) -> Iterator[tuple[int, int]]:
    """Yield the spans of e-mail addresses, home folders, Chinese names, and names of several words."""
    yield from (address.span() for address in _ADDRESS.finditer(text))
    words = list(_WORD.finditer(text))
    for index, first in enumerate(words):
        if _is_chinese(first[0]):
            for start in range(first.start(), first.end()):
                ends = range(start + 2, min(start + _LONGEST_NAME, first.end()) + 1)
                yield from ((start, end) for end in ends if text[start:end] in names.whole)
        run = [_plain(first[0])]
        for last in words[index + 1 : index + _LONGEST_NAME]:
            run.append(_plain(last[0]))
            orders = {"".join(run), "".join((run[-1], *run[:-1]))}
            between = _WORD.sub("", text[first.start() : last.end()])
            if orders & names.whole and not between.strip(" ,._-'’"):
                yield first.start(), last.end()


def _without(text: str, spans: Iterable[tuple[int, int]]) -> str:
    kept, position = [], 0
    for start, end in sorted(spans):
        if start >= position and text[max(start - 1, 0) : end + 1] != HIDDEN:
            kept += [text[position:start], HIDDEN]
            position = end
        elif start < position:
            position = max(position, end)
    return "".join((*kept, text[position:]))


def _plain(word: str) -> str:
    letters = unicodedata.normalize("NFKD", word.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _is_chinese(word: str) -> bool:
    return "\u3400" <= word[0] <= "\u9fff"
