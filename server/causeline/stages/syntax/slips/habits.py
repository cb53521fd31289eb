"""Habits from elsewhere: other languages, Python 2, pseudocode and maths. `rewriting` has the notation."""

from collections.abc import Iterator

from causeline.stages.syntax.fragment import Fragment, Slip
from causeline.stages.syntax.slips.rewriting import Rewrite, any_of, rewritten_by

_SIGNS = {"&&": "and", "||": "or", "<>": "!=", "===": "==", "!==": "!=", "~=": "!=", "=/=": "!="}
_REVERSED = {"=<": "<=", "=>": ">=", "=!": "!="}
_SPLIT = {
    f"{sign[0]} {sign[1]}": sign for sign in ("==", "!=", "<=", ">=", "+=", "-=", "*=", "/=", "//", "**")
}
_STEPS = {"++": "+= 1", "--": "-= 1"}
_STARTING_WORDS = {
    **dict.fromkeys(("function", "func", "fun", "fn", "define", "procedure", "sub", "method"), "def"),
    **dict.fromkeys(("elseif", "elsif", "if else"), "elif"),
    **dict.fromkeys(("foreach", "for each", "for every", "for all"), "for"),
    **dict.fromkeys(("include", "using", "require"), "import"),
    **dict.fromkeys(("throw", "throw new"), "raise"),
    "catch": "except",
    "otherwise": "else",
    "unless": "if not",
    "until": "while not",
    "delete": "del",
}
_IN_WORDS = {
    **dict.fromkeys(("equals", "equal to", "is equal", "is equal to", "eq"), "=="),
    **dict.fromkeys(
        ("not equal to", "is not equal to", "not equals", "not equal", "><", "not ==", "not =", "is not ="),
        "!=",
    ),
    **dict.fromkeys(("greater than", "is greater than", "more than", "is more than", "is >"), ">"),
    **dict.fromkeys(("less than", "is less than", "smaller than", "is smaller than", "is <"), "<"),
    **dict.fromkeys(("is not in", "in not", "not is in"), "not in"),
    "is >=": ">=",
    "is <=": "<=",
    "is ==": "==",
    "is =": "==",
    "is !=": "!=",
    ">==": ">=",
    "<==": "<=",
    "is in": "in",
    "not is": "is not",
    "isnt": "is not",
    "mod": "%",
    "modulo": "%",
    "div": "//",
    "plus": "+",
    "minus": "-",
    "times": "*",
    "divided by": "/",
    "xor": "^",
}
_SHOWING_WORDS = "echo|puts|printf|println|writeln|write|display|output|say|Print|PRINT"
_MODIFIERS = "public|private|protected|static|final|abstract"

_OTHER_LANGUAGES = (
    Rewrite("lambda-form.arrow", r"[=(,] (?P<wrong>\( (?P<names>[\w\s,]*)\) [-=]>)", "lambda {names}:"),
    Rewrite(
        "lambda-form.arrow", r"[=(,] (?P<wrong>(?P<names>NAME) [-=]>)(?= (?P=names)\b)", "lambda {names}:"
    ),
    Rewrite("dictionary-form.arrow", r"[{,] (?:TEXT|\w+) (?P<wrong>[-=]>)(?=.*\})", ":"),
    Rewrite("wrong-operator.split", any_of(_SPLIT), _SPLIT, is_sure=True),
    Rewrite("wrong-operator", any_of(_SIGNS), _SIGNS, is_sure=True),
    Rewrite("wrong-operator", r"(?<!=)!(?! =)(?= [\w(!])", "not", is_sure=True),
    Rewrite("wrong-operator", "/=", "!=", "if elif while"),
    Rewrite("wrong-operator.reversed", rf"(?<![=!<>]){any_of(_REVERSED)}(?!=)", _REVERSED, is_sure=True),
    Rewrite("wrong-operator.step", rf"[\w\])] {any_of(_STEPS)} (?=;|$)", _STEPS),
    Rewrite("wrong-operator.step-inside", r"[\w\])](?P<wrong>\+\+|--)(?! [\w(])", ""),
    Rewrite("wrong-operator", r"^DOTTED (?P<wrong>:=)", "=", is_sure=True),
    Rewrite("wrong-operator.words", r"^DOTTED (?P<wrong>:\s+=)", "="),
    Rewrite("wrong-operator", r"\w(?P<wrong>->|::)(?=NAME)", "."),
    Rewrite("choice-form.question-mark", r"\? (?P<value>ITEM) :", "if {value} else"),
    Rewrite("foreign-comment", r"(?P<wrong>/\*|<!--).*(?:\*/|-->)$", "#"),
    Rewrite("foreign-word", rf"^{any_of(_STARTING_WORDS)}(?! =)", _STARTING_WORDS, is_sure=True),
    Rewrite("foreign-word.print", rf"^(?P<word>{_SHOWING_WORDS}) (?P<value>[\w\"].*)", "print({value})"),
    Rewrite(
        "foreign-word.new", r"(?:[=(,\[]|^return|^raise) (?P<wrong>new) (?P<name>NAME)(?=[\w.]* [(\[;]|$)", ""
    ),
    Rewrite("foreign-word.modifier", rf"^(?P<wrong>(?:(?:{_MODIFIERS})\s+)+)(?=\w)", "", is_sure=True),
    Rewrite(
        "foreign-word.then", r"(?P<wrong>\b(?P<word>(?i:then|do|begin)) :?)$", ":", "if elif while for", True
    ),
    Rewrite("foreign-word.then", r"(?P<wrong>\b(?P<word>(?i:then|do)))(?=\s+\w)", ":", "if elif while for"),
    Rewrite(
        "foreign-word.end", r"^(?i:end\s+(?:if|for|while|def|function|loop|class|try)) ;?$", "_", group="end"
    ),
    Rewrite("foreign-word.goto", r"^(?i:go\s*to)\s+\w+ ;?$", "_"),
    Rewrite("foreign-word.switch", r"^switch [\w(].*[:{]$", "if _:"),
    Rewrite("foreign-word.default", r"^default :", "if _:"),
    Rewrite(
        "foreign-word.extends",
        r"(?P<word>extends|inherits|<|:) (?:from\s+)?(?P<parent>DOTTED) :$",
        "({parent}):",
        "class",
    ),
    Rewrite(
        "foreign-word.set", r"^(?i:set|let)\s+(?P<name>NAME) (?:to|be) (?P<value>.+)", "{name} = {value}"
    ),
    Rewrite("foreign-word.cast", r"\( (?P<type>int|float|str|bool) \) (?P<value>[\w.]+)", "{type}({value})"),
    Rewrite("foreign-loop", r"^(?P<word>(?i:do|repeat|loop|forever)) [:{]$", "while _:"),
    Rewrite(
        "foreign-loop.times", r"^(?P<word>(?i:repeat|loop|do)) (?:\w+|GROUP) (?:times :?|:)$", "while _:"
    ),
    Rewrite("foreign-loop.counting", r"(?:=|\bin|\bfrom) ITEM (?:to |\.\.+) ?[\w(].*", "in _:", "for"),
    Rewrite(
        "foreign-loop.bracketed",
        r"^for (?P<wrong>\( (?P<inside>CODE in CODE) \)) :?$",
        "{inside}",
        "for",
        True,
    ),
    Rewrite(
        "foreign-loop.each",
        r"^for \(? (?:[\w<>]+\s+)?(?P<name>NAME) (?:of |:) (?!.* in )(?P<items>ITEM) \)? :$",
        "for {name} in {items}:",
    ),
    Rewrite(
        "type-declaration",
        r"^for (?P<wrong>(?P<word>int|var|let|const|char|String)) (?P<name>NAME) in ",
        "",
        "for",
    ),
    Rewrite("type-declaration", r"^(?P<wrong>(?P<word>NAME(?:\[\]|<[\w,\s<>]+>))) (?P<name>NAME) =", ""),
    Rewrite(
        "type-declaration",
        r"^(?P<wrong>(?P<word>[A-Z]\w*)) (?P<name>NAME) = (?:new )?(?P=word) \(",
        "",
        is_sure=True,
    ),
    Rewrite("type-declaration", r"^(?P<wrong>(?P<word>def|local|auto)) (?P<name>NAME) =", ""),
)
_PYTHON_2 = (
    Rewrite(
        "python-2.raise",
        r"^raise (?P<kind>DOTTED) (?:[,:]|(?=TEXT)) (?P<value>.+)",
        "raise {kind}({value})",
        "raise",
    ),
    Rewrite(
        "python-2.except", r"^except (?:DOTTED|GROUP) (?P<wrong>,) (?P<name>[a-z_]\w*) :", "as", "except"
    ),
    Rewrite("python-2.backticks", r"`[^`]+`", "_"),
    Rewrite("python-2", r"(?<![\w.])(?P<number>\d+)[lL]\b", "{number}"),
)
_MATHS = (
    Rewrite("number-form.range", r"(?<![\w.])\d+ (?:\.\.+|to ) \w+", "_"),
    Rewrite("number-form.range", r"(?:\bin|=) (?P<wrong>\[\d+:\d+\])", "_"),
    Rewrite("number-form.base", r"(?<![\w.])0[bB](?![01_]+\b)\w*|(?<![\w.])0[oO](?![0-7_]+\b)\w*", "0"),
    Rewrite("number-form.base", r"(?<![\w.])0[xX](?![0-9a-fA-F_]+\b)\w*", "0"),
    Rewrite("number-form", r"(?<![\w.])\d+(?:\.\d+){2,}", "0"),
    Rewrite("number-form.underscore", r"(?<![\w.])\d[\d.]*+(?:_\d+)*+_[\d_]*\b", "0"),
    Rewrite(
        "number-form.thousands",
        r"[=(] (?P<wrong>[1-9]\d{0,2}(?:[,\x20]\d{3})*[,\x20]0\d\d(?:[,\x20]\d{3})*)\b",
        "0",
    ),
    Rewrite("number-form.suffix", r"(?<![\w.])(?P<number>\d+\.\d+)(?P<letter>[fF])\b", "{number}"),
    Rewrite("number-form.dot", r"(?<![\w.])(?P<number>\d+)\.(?P<name>[a-zA-Z_]\w+)", "({number}).{name}"),
    Rewrite("number-form.time", r"= \(? (?P<wrong>\d\d?:\d\d(?::\d\d)?)(?= (?:\)|$))", "0"),
    Rewrite("number-form.currency", r"(?<!\w)\$(?P<number>\d[\d.]*)", "{number}"),
    Rewrite(
        "maths-notation", r"(?<![\w.])(?P<number>\d[\d.]*) %(?= (?:[-+*/]\s|[*/),:\]]|$))", "{number} / 100"
    ),
    Rewrite("maths-notation.factorial", r"[-+*/=] (?P<wrong>(?P<value>\d+|[a-z]|GROUP)!)(?!=)", "_"),
    Rewrite(
        "maths-notation.bars",
        r"(?:[-+*/=<>(,]|\bif|\breturn) (?P<wrong>\|(?P<value>[^|]+)\|)",
        "abs({value})",
    ),
)
_NOT_CODE = (
    Rewrite("pasted-marks.divider", r"^(?P<wrong>(?P<sign>[-*=~+])(?P=sign){3,}[^=(]*)$", "_"),
    Rewrite(
        "text-without-quotes.address",
        r"[=(] (?P<wrong>(?:https?://|[A-Z]:[/\\]|~/|\.{0,2}/\w+/)[^\s(),]+)",
        "''",
    ),
)
_WORDS_FOR_SIGNS = (
    Rewrite("wrong-operator.words", rf"[\w\])\"] {any_of(_IN_WORDS)}", _IN_WORDS, is_sure=True),
    Rewrite("wrong-operator.words", r"[\w\])]\s+(?P<wrong>[xX])\s+(?=[\w(])", "*"),
    Rewrite("wrong-operator.contains", r"[\w\])\"] (?P<wrong>contains|includes|has) ", "in", "if elif while"),
    Rewrite("wrong-operator.between", r"(?:\bis )?\bbetween (?=ITEM and )", ">", "if elif while"),
)


def foreign_habit(fragment: Fragment) -> Iterator[Slip]:
    return rewritten_by((*_OTHER_LANGUAGES, *_PYTHON_2, *_MATHS), fragment)


def word_for_sign(fragment: Fragment) -> Iterator[Slip]:
    return rewritten_by(_WORDS_FOR_SIGNS, fragment)


def not_code(fragment: Fragment) -> Iterator[Slip]:
    return rewritten_by(_NOT_CODE, fragment)
