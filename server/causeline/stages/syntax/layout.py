"""Second pass: makes the blocks fit, by their indentation and by which clause may follow which."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from causeline.core import Document, Fact, Label, Line, Mistake, Span
from causeline.stages.syntax.parsed import Collector, mistake
from causeline.stages.syntax.statements import Statement, rewritten

_MAY_FOLLOW = {
    "elif": ("if", "elif"),
    "else": ("if", "elif", "for", "while", "except"),
    "except": ("try", "except"),
    "finally": ("try", "except", "else"),
}


@dataclass
class _Block:
    """An open block. `widths` are the indentations that the student used in it. The repair uses `indent`."""

    indent: str
    widths: list[int]
    members: list[int] = field(default_factory=list)


def repair_layout(
    statements: Sequence[Statement], document: Document, collector: Collector
) -> list[Statement]:
    """Return the statements, reindented to fit. Those from a guess to a fresh start are marked as guesses."""
    layout = _Layout(document, collector)
    for statement in statements:
        layout.add(statement)
    layout.finish()
    return layout.placed


def _is_fresh_start(statement: Statement, guess: Statement) -> bool:
    word = statement.fragment.word
    has_left_block = guess.width > 0 and word not in (*_MAY_FOLLOW, "return", "break", "continue")
    return statement.width == 0 and (word in ("def", "class") or has_left_block)


@dataclass
class _Layout:
    document: Document
    collector: Collector
    placed: list[Statement] = field(default_factory=list)
    blocks: list[_Block] = field(default_factory=lambda: [_Block("", [0])])
    just_closed: list[_Block] = field(default_factory=list)
    guess: Statement | None = None
    """The guess that may have put the statements since then into the wrong blocks."""
    was_guessed: bool = False
    """Whether the last statement's place or kind is a guess. If so, a misfit next is not reported."""

    def add(self, statement: Statement) -> None:
        if self.guess and _is_fresh_start(statement, self.guess):
            self.guess = None
        self.was_guessed |= statement.is_guess
        found = None
        is_first = False
        if self.placed and self.placed[-1].opens_block:
            is_first, found = self._open_block(statement)
        if not is_first:
            depth, misfit = self._find_block(statement)
            depth, statement, stray = self._attach_clause(depth, statement)
            found = found or misfit or stray
            self._close_blocks(depth, statement.fragment.word)
        if found and not self.was_guessed:
            self.collector.mistakes.append(found)
        self.was_guessed = statement.is_guess or found is not None
        if self.was_guessed:
            self.guess = self.guess or statement
        block = self.blocks[-1]
        if found or statement.width != block.widths[0]:
            self._lose_scope(statement)
        block.members.append(len(self.placed))
        if self.guess or block.indent != statement.indent:
            statement = replace(statement, indent=block.indent, is_guess=bool(self.guess))
        self.placed.append(statement)

    def finish(self) -> None:
        if self.placed and self.placed[-1].opens_block and (found := self._leave_empty()):
            self.collector.mistakes.append(found)
        self._close_blocks(0, "")

    def _open_block(self, statement: Statement) -> tuple[bool, Mistake | None]:
        """Return whether the statement starts the block of the header before it, and any mistake in that."""
        header, parent = self.placed[-1], self.blocks[-1]
        is_level = statement.width in parent.widths
        found = None
        if statement.width <= parent.widths[-1] and statement.width <= parent.widths[0]:
            word = statement.fragment.word
            is_method = (header.fragment.word, word) == ("class", "def")
            is_sibling = word in (*_MAY_FOLLOW, "def", "class", "@") and not is_method
            if is_sibling or (not is_level and statement.width == 0):
                return False, self._leave_empty()
            facts: dict[str, Fact] = {"keyword": header.fragment.word, "header_line": Line(header.line)}
            found = self._misfit("missing-indent", statement, "", facts)
        is_deeper = statement.indent.startswith(parent.indent) and statement.indent != parent.indent
        indent = (
            statement.indent if is_deeper else parent.indent + ("\t" if "\t" in parent.indent else "    ")
        )
        # A block that was not indented takes one statement, unless the next is indented for it.
        self.blocks.append(_Block(indent, [-1 if found else statement.width]))
        self.just_closed = []
        return True, found

    def _leave_empty(self) -> Mistake | None:
        header = self.placed[-1]
        end = header.fragment.last.end
        self.placed[-1] = replace(header, text=f"{header.text[:end]} pass{header.text[end:]}")
        self.collector.lose(header.text)
        if header.is_broken or self.was_guessed:
            return None
        return self._misfit("missing-indent", header, "empty", {"keyword": header.fragment.word})

    def _find_block(self, statement: Statement) -> tuple[int, Mistake | None]:
        width, top = statement.width, self.blocks[-1]
        for depth in reversed(range(len(self.blocks))):
            if width in (widths := self.blocks[depth].widths):
                # Back in step, the block forgets its odd widths: the next such line is a new mistake.
                widths[1:] = [] if width == widths[0] else [*(w for w in widths[1:] if w != width), width]
                return depth, None
        if top.widths == [-1]:
            if width > self.blocks[-2].widths[0]:
                top.widths = [width]
                return len(self.blocks) - 1, None
        elif width > top.widths[0]:
            return self._indented_too_far(statement)
        inner = next(depth for depth, block in enumerate(self.blocks) if not 0 <= block.widths[0] < width)
        return self._between(statement, inner)

    def _indented_too_far(self, statement: Statement) -> tuple[int, Mistake]:
        facts: dict[str, Fact] = {"previous_line": Line(self.placed[-1].line)} if self.placed else {}
        variant = "" if self.placed else "first"
        if any(statement.width in block.widths for block in self.just_closed):
            # The line before may be the one out of step, so this one's old block goes on.
            variant = "resumed"
            while statement.width not in self.just_closed[-1].widths:
                self.just_closed.pop()
            index = self.blocks[-1].members.pop()
            self.blocks += self.just_closed
            self.blocks[-1].members.append(index)
            self.placed[index] = replace(self.placed[index], indent=self.blocks[-1].indent, is_guess=True)
            self._lose_scope(self.placed[index])
        self.blocks[-1].widths.append(statement.width)
        found = self._odd_start(statement, self.blocks[-1])
        return len(self.blocks) - 1, found or self._misfit("unexpected-indent", statement, variant, facts)

    def _between(self, statement: Statement, inner: int) -> tuple[int, Mistake | None]:
        """Return the depth and mistake for a statement that is indented between two open blocks."""
        width = statement.width
        low, high = self.blocks[inner - 1].widths[0], max(self.blocks[inner].widths[0], width)
        facts: dict[str, Fact] = {"width": width, "outer": low, "inner": high}
        depth = inner if high - width <= width - low else inner - 1
        self.blocks[depth].widths.append(width)
        if self.guess and self.guess.is_broken:
            return depth, None
        found = self._odd_start(statement, self.blocks[depth])
        return depth, found or self._misfit("uneven-indent", statement, "", facts)

    def _odd_start(self, statement: Statement, block: _Block) -> Mistake | None:
        """Return a mistake that blames the block's first line, if that one misses the usual four spaces."""
        width, first_width = statement.width, block.widths[0]
        if len(block.members) != 1 or width % 4 or first_width < 0 or not 0 < abs(width - first_width) < 3:
            return None
        found = self._misfit("uneven-indent", statement, "first", {"width": width, "first": first_width})
        return replace(found, cause=self.document.line_span(self.placed[block.members[0]].line))

    def _attach_clause(self, depth: int, statement: Statement) -> tuple[int, Statement, Mistake | None]:
        """Attach an `else` or the like to its opener. Return its depth, its repair, and any mistake."""
        word = statement.fragment.word
        if word not in _MAY_FOLLOW or self._last_word(depth) in _MAY_FOLLOW[word]:
            return depth, statement, None
        if (self._last_word(depth), word) == ("try", "else"):
            return depth, statement, None  # What is missing is the `except`.
        span = self._keyword_span(statement)
        facts = {"keyword": word, "opener": "if" if word.startswith("el") else "try"}
        found = mistake("stray-clause", span, "", effect=None, label=Label.SYNTAX_ERROR, **facts)
        recent = [self.placed[index] for index in self.blocks[depth].members[-6:]]
        openers = [i for i, s in enumerate(recent) if s.fragment.word in (facts["opener"], "elif", "else")]
        homes = [d for d in range(len(self.blocks)) if self._last_word(d) in (facts["opener"], "elif")]
        if self._last_word(depth) == "case" and word == "else":
            found = mistake("case-form", span, "else")
        elif openers and recent[openers[-1]].fragment.word != "else" and openers[-1] + 1 < len(recent):
            cause = self.document.line_span(recent[openers[-1] + 1].line)
            found = replace(found, variant="interrupted", cause=cause)
        elif self._last_word(depth) == "else":
            found = replace(found, variant="after-else", facts={**facts, "else_line": Line(recent[-1].line)})
        elif homes and self._last_word(home := min(homes, key=lambda d: abs(d - depth))) in _MAY_FOLLOW[word]:
            opener = self.placed[self.blocks[home].members[-1]]
            facts["opener"] = opener.fragment.word
            found = replace(found, variant="misaligned", facts={**facts, "opener_line": Line(opener.line)})
            return home, statement, None if self.guess else found
        self.collector.lose(statement.text)
        new = rewritten(statement, "if _:" if statement.opens_block else "if _: pass")
        return depth, replace(new, is_guess=True), None if self.guess else found

    def _close_blocks(self, depth: int, next_word: str) -> None:
        for level in range(depth, len(self.blocks)):
            goes_on = level == depth and next_word in ("except", "finally")
            if self._last_word(level) == "try" and not goes_on:
                index = self.blocks[level].members[-1]
                header = self.placed[index]
                self.placed[index] = replace(header, text="if _" + header.text.removeprefix("try"))
                self.collector.lose("")
                written = self.document.lines[header.line - 1].partition("#")[0].rstrip()
                is_empty = index == len(self.placed) - 1 and written.endswith(":")
                is_cut_off = is_empty or self.placed[-1].is_broken
                if not (self.guess or self.was_guessed or header.is_broken or is_cut_off):
                    self.collector.mistakes.append(mistake("try-without-except", self._keyword_span(header)))
                self.guess = self.guess or header
        self.just_closed = self.blocks[depth + 1 :] if next_word not in _MAY_FOLLOW else []
        del self.blocks[depth + 1 :]

    def _last_word(self, depth: int) -> str:
        members = self.blocks[depth].members
        return self.placed[members[-1]].fragment.word if members else ""

    def _lose_scope(self, statement: Statement) -> None:
        """Mark as lost the names in a moved statement and the `def`s around it, as its scope is a guess."""
        self.collector.lose(statement.text)
        for block in self.blocks[:-1]:
            if block.members and self.placed[block.members[-1]].fragment.word == "def":
                self.collector.lose(self.placed[block.members[-1]].text)

    def _keyword_span(self, statement: Statement) -> Span:
        line = self.document.line_span(statement.line)
        return replace(line, end_column=min(line.column + len(statement.fragment.word), line.end_column))

    def _misfit(self, rule: str, statement: Statement, variant: str, facts: dict[str, Fact]) -> Mistake:
        found = mistake(rule, self.document.line_span(statement.line), variant, label=Label.INDENTATION_ERROR)
        return replace(found, facts=facts)
