"""Python's own constructs, put together wrongly. `rewriting` has the notation."""

from collections.abc import Iterator
from itertools import chain

from causeline.stages.syntax.fragment import Fragment, Slip
from causeline.stages.syntax.slips.rewriting import Rewrite, rewritten_by

_IMPORTING = "import from"
_TESTING = "if elif while"
_STATEMENT_WORDS = "return|import|del|raise|assert|global|while|def|class|break|continue"
_BLOCK_WORDS = "if|for|while|def|class|try|with"

_IMPORTS = (
    Rewrite(
        "import-form",
        r'^import \{? (?P<names>[^{}]+?) \}? from "?(?P<module>[^\s";]+)"? ;?$',
        "from {module} import {names}",
        "import",
    ),
    Rewrite(
        "import-form",
        r"^import (?P<names>.+?) from (?P<module>DOTTED) as (?P<name>NAME)$",
        "from {module} import {names} as {name}",
        "import",
    ),
    Rewrite("import-form.unfinished", r"^from (?P<module>DOTTED)(?: as NAME)?$", "_", "from"),
    Rewrite("import-form.two-names", r"^import (?P<module>DOTTED)\s+(?P<name>NAME)$", "_", "import"),
    Rewrite(
        "import-form.no-import",
        r"^(?:import )?from (?P<module>DOTTED)\s+(?P<name>NAME)$",
        "from {module} import {name}",
    ),
    Rewrite("import-form.one-module", r"^from (?P<wrong>DOTTED (?:as|,) DOTTED) import ", "_", "from"),
    Rewrite("import-form.star-alone", r"\bimport (?P<wrong>\* ,.+|.+, \*)$", "_", "from"),
    Rewrite("import-form.call", r"(?P<name>NAME) (?P<wrong>\( \))", "", _IMPORTING),
    Rewrite("import-form.quotes", r"TEXT", "_", _IMPORTING),
    Rewrite("import-form.star", r"^import (?:DOTTED )?\* ;?$", "_", "import"),
    Rewrite("import-form.star-alias", r"\* (?P<wrong>as NAME)", "", "from"),
    Rewrite(
        "import-form.brackets", r"^import [(\[{<](?P<names>[\w\s,.]+)[])}>]$", "import {names}", "import"
    ),
    Rewrite("import-form.comma", r"\w (?P<wrong>,)$", "", _IMPORTING),
    Rewrite("import-form.dotted", r"\bimport (?P<wrong>NAME\.[\w.]+)", "_", "from"),
    Rewrite("import-form.relative", r"^import\s+(?P<wrong>\.+(?P<module>NAME))", "_", "import"),
    Rewrite("import-form.path", r"^\w+\s+(?P<wrong>[\w.:]*/[\w./-]+)", "_", _IMPORTING),
    Rewrite("import-form.name", r"^\w+\s+(?P<wrong>\d[\w.-]*|[\w.]+-[\w.-]+)", "_", _IMPORTING),
)
_DEFINITIONS = (
    Rewrite("definition-form.both", r"^(?:def class|class def) (?=\w)", "class", "def class", True),
    Rewrite("definition-form.nameless", r"^(?:class(?= [:(])|def(?= :))", "class _", "def class"),
    Rewrite("invalid-name", r"^class (?P<wrong>(?P<name>[^(:\[]+?)) (?:GROUP)? :", "_", "class"),
    Rewrite("definition-form.equals", r"^def NAME GROUP (?P<wrong>=>?)(?=.+[^:]$)", ":", "def"),
    Rewrite(
        "definition-form",
        r"^def NAME GROUP (?P<wrong>(?:=>|:|returns?|as)? (?P<type>DOTTED(?:GROUP)?)) :$",
        "-> {type}",
        "def",
    ),
    Rewrite("parameter-form.attribute", r"[(,] (?P<wrong>NAME\.(?P<name>NAME))(?= [,)=])", "_", "def"),
    Rewrite("parameter-form.list", r"[(,] (?P<wrong>(?P<name>NAME) \[ \])", "_", "def"),
    Rewrite("parameter-form.grouped", r"[(,] (?P<wrong>[(\[][\w\s,]*[])])(?= [,)=])", "_", "def"),
    Rewrite("parameter-form.no-default", r"[(,] (?P<wrong>(?P<name>NAME) =)(?= [,)])", "_=_", "def"),
    Rewrite("parameter-form.compares", r"[(,] NAME (?P<wrong>==)", "=", "def"),
    Rewrite(
        "value-as-parameter",
        r"[(,] (?P<wrong>(?P<value>-[\d.]+|None|True|False|\{.*?\}))(?= [,)])",
        "_",
        "def",
    ),
    Rewrite("parameter-form", r"[(,] (?P<wrong>\w+ (?:GROUP|(?:[-+*/%<>!]|\[)ITEM))(?= [,)])", "_", "def"),
    Rewrite("missing-def", r"^async (?P<wrong>(?P<name>NAME)) \(", "def {name}"),
    Rewrite("lambda-form.brackets", r"\blambda (?P<wrong>\((?P<names>[\w\s,]*)\))", "{names}"),
    Rewrite("lambda-form.return", r"\blambda [\w\s,]*: (?P<wrong>return) ", ""),
    Rewrite("lambda-form.assigns", r"\blambda [\w\s,]*: ITEM (?P<wrong>(?<![=!<>])[-+*/]?=)(?!=)", "+"),
    Rewrite("lambda-form", r"(?P<wrong>\blambda NAME(?: , NAME)* (?:[-=]>|[=,])?)(?![^][(){}]*:)", "lambda:"),
    Rewrite("lambda-form", r"(?P<wrong>\blambda NAME(?: , NAME)*)(?![^][(){}]*:)", "lambda: _"),
    Rewrite(
        "misspelt-keyword.inside",
        r"\b(?:lamda|lamba|lambada|labmda|lamdba|lambd|Lambda)(?=\s+\w+ [:,])",
        "lambda",
    ),
)
_CLAUSES = (
    Rewrite("except-form", r"^except (?P<wrong>DOTTED(?: , DOTTED)+) :", "({wrong})", "except"),
    Rewrite("except-form.named", r"^except (?P<wrong>DOTTED(?: , DOTTED)+) as ", "({wrong})", "except"),
    Rewrite(
        "except-form.as",
        r"^except (?P<wrong>\(? (?P<kind>[A-Z][\w.]*)\s+(?P<name>NAME) \)?) :",
        "{kind} as {name}",
        "except",
    ),
    Rewrite(
        "except-form.as",
        r"^(?P<wrong>catch \( (?P<kind>[A-Z][\w.]*)\s+(?P<name>NAME) \)) :",
        "except {kind} as {name}",
    ),
    Rewrite("except-form.no-kind", r"^except (?P<wrong>as (?P<name>NAME))", "", "except"),
    Rewrite("clause-form", r"^(?P<keyword>try|finally) (?P<wrong>[^:]+) :$", "", "try finally"),
    Rewrite(
        "clause-form.with-equals",
        r"^with (?P<name>NAME) = (?P<value>.+) :$",
        "with {value} as {name}:",
        "with",
    ),
    Rewrite(
        "clause-form.with-as",
        r"^with (?P<wrong>(?P<value>DOTTED GROUP) (?P<name>NAME)) :",
        "{value} as {name}",
        "with",
    ),
    Rewrite("clause-form.no-with", r"^(?P<wrong>DOTTED) GROUP as NAME :$", "with {wrong}"),
    Rewrite("clause-form.as-inside", r"\bas NAME \) :$", "):", "with except"),
    Rewrite("clause-form.target", r"\bas (?P<wrong>ITEM) :", "_", "with except"),
    Rewrite("for-form.no-name", r"\bfor (?P<wrong>in) ", "_ in"),
    Rewrite("for-form.filter", r"\bin ITEM (?P<wrong>(?P<word>if|where|while) .+) :$", "", "for"),
    Rewrite("missing-comma", r"\bfor (?P<wrong>(?P<left>NAME)\s+(?!in\b|is\b)(?P<right>NAME)) in ", "_"),
    Rewrite("for-form", r"\bfor (?P<wrong>(?:\d|TEXT|\w+ [-+*/=<>(])CODE|\d|TEXT) in ", "_"),
    Rewrite("case-form.or", r"\bor\b", "|", "case"),
    Rewrite("case-form", r"^case (?:\w+ )?COMPARES.+:$", "case _:", "case"),
    Rewrite("case-form.pattern", r"^case\s+(?P<wrong>\w+ [-+*/%\[].*):$", "_", "case"),
    Rewrite("condition-form.items", r"\bin (?P<wrong>ITEM(?:,ITEM)+) :$", "({wrong})", _TESTING),
    Rewrite("condition-form.again", r"\b(?P<word>and|or) (?P<wrong>if|while) ", "", _TESTING),
    Rewrite(
        "assignment-form.condition",
        r"^\w+ \( (?P<name>NAME) (?P<wrong>=)(?!=)CODE\) COMPARES",
        ":=",
        _TESTING,
    ),
    Rewrite("condition-form", r"\b(?P<wrong>(?P<word>and|or) (?P<sign>COMPARES))", "{word} _ {sign}"),
    Rewrite("condition-form.comma", r"^\w+ ITEM (?P<wrong>,) ITEM(?:,ITEM)* :", "and", _TESTING),
    Rewrite("condition-form.not", r"(?P<wrong>(?P<sign>COMPARES|[-+*/%]) not) ", "{sign}"),
    Rewrite("condition-form.lone-not", r"[\w\])\"] (?P<wrong>not) (?!in\b)(?=[\w\"(\[])", "!="),
    Rewrite("inline-block", r"\S (?P<wrong>(?P<keyword>else|elif|except) [^:]*:)", ";", "if elif try"),
    Rewrite("inline-block", rf"[;:] (?P<wrong>(?P<keyword>{_BLOCK_WORDS}) [^:]*:)", "_;"),
)
_COMPREHENSIONS = (
    Rewrite("comprehension-form", r"\bfor ITEM(?:,ITEM)? in ITEM if ITEM (?P<wrong>else) ", "or"),
    Rewrite("comprehension-form.if-first", r"[(\[{] (?P<wrong>if CODE) for ", "_"),
    Rewrite("stray-sign", r"(?P<wrong>(?P<sign>,)) for ", ""),
    Rewrite("comprehension-form.filter", r"[(\[{] CODE (?P<wrong>if) (?!ITEM else )ITEM for ", "or"),
    Rewrite("comprehension-form.order", r"[(\[{] (?P<wrong>for CODE in CODE)(?=[])}])", "_"),
    Rewrite("comprehension-form.pair", r"\{ (?P<wrong>ITEM , ITEM) for ", "_"),
    Rewrite("comprehension-form.tuple", r"\[ (?P<wrong>ITEM(?:,ITEM)+) for ", "({wrong})"),
    Rewrite("comprehension-form.items", r"\bfor NAME in (?P<wrong>\w+(?: , \w+)+) []}]", "({wrong})"),
    Rewrite("comprehension-form.where", r"\bfor CODE in ITEM (?P<wrong>where |when |while |, if )", "if"),
    Rewrite("comprehension-form.no-in", r"[(\[{] CODE (?P<wrong>for (?!CODE in )CODE)(?=[])}])", ""),
    Rewrite("comprehension-form.bare", r"(?:=|^return ) (?P<wrong>CODE for CODE in .+)", "[{wrong}]"),
)
_CHOICES = (
    Rewrite("choice-form.elif", r"\bif ITEM (?P<wrong>elif) ", "else _ if"),
    Rewrite("choice-form.order", r"(?:[=(,]|^return ) (?P<wrong>if CODE (?:then |:) CODE)(?=\)|$)", "_"),
    Rewrite("choice-form.statement", r"^(?P<word>break|continue|pass|return|raise) (?P<wrong>if .+)", ""),
    Rewrite(
        "choice-form.instruction",
        r"\bif ITEM else (?P<wrong>(?P<word>pass|break|continue|return|raise)\b.*)",
        "_",
    ),
    Rewrite("choice-form.no-if", r"^(?:(?!\bif\b).)*?[\w\])\"] (?P<wrong>else) (?!:)", "or"),
    Rewrite("choice-form", r"[\w\])}\"] (?P<wrong>if) (?!ITEM else )(?=ITEM(?:[]),]|$))", "or"),
    Rewrite("choice-form", r"[\w\])}\"] (?P<wrong>if (?!ITEM else )ITEM[\w\])\"]\s+TEXT)(?= (?:\)|$))", ""),
)
_BRACKETS = (
    Rewrite(
        "wrong-brackets.definition",
        r"^\w+ (?P<name>NAME) (?P<wrong>\{(?:CODE)?\}|\[(?:CODE)?\]) :",
        "()",
        "def class",
    ),
    Rewrite(
        "wrong-brackets",
        r"(?P<name>DOTTED)(?P<wrong>\[(?P<inside>CODE (?:for |, NAME =(?!=))CODE)\])",
        "({inside})",
    ),
    Rewrite("wrong-brackets.curly", r"(?P<name>DOTTED)(?P<wrong>\{(?:CODE)?\})", "[_]"),
    Rewrite("wrong-brackets.empty", r"(?P<name>DOTTED(?:GROUP)*) (?P<wrong>\[ \])", "[_]"),
    Rewrite(
        "wrong-brackets.dictionary",
        r"(?:[=(,]|^return) (?P<wrong>[(\[](?P<inside>ITEM :CODE)[])])",
        "{{{inside}}}",
    ),
    Rewrite(
        "wrong-brackets.slice",
        r"(?P<name>NAME)(?P<wrong>\((?P<inside>[-\w\s+]*(?::[-\w\s+]*){1,2})\))",
        "[{inside}]",
    ),
    Rewrite("wrong-separator.colon", r"TEXT (?P<wrong>:)(?=(?:CODE)?\))", ","),
    Rewrite("wrong-separator.named", r"[(,] NAME (?P<wrong>:)(?=CODE\))", "="),
    Rewrite("wrong-separator.slice", r"NAME\[[-\w\s]*(?P<wrong>;)[-\w\s]*\]", ":"),
    Rewrite("wrong-separator", r";(?=(?:CODE)?[])}])", ","),
    Rewrite("wrong-separator.no-equals", r", (?P<wrong>end|sep|key|reverse|encoding)(?= [\w\"])", "{wrong}="),
    Rewrite(
        "wrong-separator.no-dot", r"\" (?P<wrong>(?P<name>format|join|split|upper|lower|strip)) \(", ".{name}"
    ),
    Rewrite("wrong-separator.cut-off", r"\" (?P<wrong>,) (?P<sign>%|\.(?=NAME))", ""),
    Rewrite("wrong-separator.assert", r"^assert ITEM (?P<wrong>[:;]?)(?<![=<>(,+]) TEXT$", ",", "assert"),
    Rewrite("stray-sign", r"[;:] (?P<wrong>(?P<sign>;))", ""),
)
_DICTIONARIES = (
    Rewrite("dictionary-form.comma", r"[{,] (?P<key>TEXT) (?P<wrong>[,;]) ITEM (?=[,}])", ":"),
    Rewrite("dictionary-form.no-value", r"[{,] (?P<wrong>(?P<key>TEXT|\w+) :)(?= [,}])", "_: _"),
    Rewrite("dictionary-form", r"[{,] (?P<wrong>(?P<key>TEXT|\w+))(?= [,}])(?=.*\})", "_: _"),
    Rewrite("dictionary-form.no-colon", r"[{,] (?P<wrong>(?P<key>TEXT))(?= [\w\"\[{(]ITEM? [,}])", "_:"),
)
_STATEMENTS = (
    Rewrite("assignment-form", r"^DOTTED = ITEM (?P<wrong>,|\band) (?=DOTTED =(?!=))", ";"),
    Rewrite("assignment-form.inside", r"(?:[(\[]|[^=!<>]=|^return ) DOTTED (?P<wrong>[-+*/]=)", "+"),
    Rewrite("assignment-form.colon", r"^NAME(?: , NAME)+ (?P<wrong>:) (?=[^=]+$)", "="),
    Rewrite("assignment-form.walrus", r"[(,] (?P<wrong>(?P<target>ITEM)) :=", "_"),
    Rewrite("cannot-assign", r"^DOTTED = (?P<wrong>(?P<target>[\d.]+|TEXT|DOTTED GROUP)) =(?!=)", "_"),
    Rewrite(
        "assignment-form.declared", r"^(?P<keyword>global|nonlocal) (?P<name>NAME) (?P<wrong>[-+*/]?=.+)", ""
    ),
    Rewrite("statement-form.names", r"^(?P<keyword>global|nonlocal) (?P<wrong>.*[.(\[].*)", "_"),
    Rewrite(
        "statement-form.alone", r"^(?P<keyword>break|continue|pass)\b(?! [=,.]) (?P<wrong>[^;]*[^;:])$", ""
    ),
    Rewrite("statement-form.raise-as", r"\bas NAME$", "", "raise"),
    Rewrite("statement-form.colon", r"^(?P<keyword>return|raise|import) (?P<wrong>:)(?=.)", ""),
    Rewrite(
        "statement-form",
        rf"[=(,] (?P<wrong>(?P<keyword>{_STATEMENT_WORDS}))\s+(?!(?:in|is|if|and|or|for)\b)(?=[\w\"])",
        "",
    ),
    Rewrite("missing-value", r"(?P<wrong>(?P<left>COMPARES))(?= (?P<right>or\b|and\b|else\b|:))", "{left} _"),
    Rewrite("wrong-separator.dot", r"\" (?P<wrong>\.)(?= TEXT)", "+"),
    Rewrite("missing-value", r"[(,] NAME (?P<wrong>(?P<left>=))(?= (?P<right>[,)]))", "=_"),
    Rewrite("left-blank", r"[=(,] (?P<wrong><[^\W\d][\w\s-]*>|\?{2,})", "_"),
    Rewrite("broken-line.start", r"^(?:and\b|or\b|\.(?=NAME)|[/%]\s|COMPARES)", "_ {wrong}"),
    Rewrite("text-form.prefix-gap", r"(?<![\w.])(?P<wrong>(?P<prefix>[fF])\s+)(?=\")", ""),
    Rewrite("text-form.prefix", r"(?<![\w.\"])(?P<wrong>ur|ru|uf|fu|bf|fb|ff|rr|\$)(?=\")", ""),
    Rewrite("statement-form.after-dot", r"[A-Za-z_\])]\.(?P<wrong>\d\w*|TEXT)", "_"),
)
# A pattern is compiled when it is first tried, so a table is tried only if one of its tokens is there.
_TABLES = (
    (_IMPORTS, _IMPORTING),
    (_DEFINITIONS, ""),
    (_CLAUSES, ""),
    (_COMPREHENSIONS, "for"),
    (_CHOICES, "if else"),
    (_BRACKETS, "( [ { assert ; %"),
    (_DICTIONARIES, "{"),
    (_STATEMENTS, ""),
)


def misused_form(fragment: Fragment) -> Iterator[Slip]:
    present = {token.text for token in fragment.tokens}
    tables = (table for table, needed in _TABLES if not needed or not present.isdisjoint(needed.split()))
    return rewritten_by(chain.from_iterable(tables), fragment)
