"""Python's own messages that say enough to name a mistake, in the wordings of 3.9 to 3.14."""

import re

from causeline.core import Fact
from causeline.source.compiler import Rejection

INVALID_SYNTAX = "invalid-syntax"

# The first that matches wins. A key is a rule, with any variant after a dot, and groups become its facts.
_OBJECTIONS = {
    "return-outside-function": r"'(?P<keyword>return|yield)( from)?' outside function",
    "break-outside-loop": r"'(?P<keyword>break|continue)' (outside|not properly in) loop",
    "repeated-argument": r"(duplicate (argument|parameter) '|keyword argument repeated: )(?P<name>\w+)",
    "late-global": r"name '(?P<name>\w+)' is \w+ (prior to|to before) global",
    "scope-declaration.late": r"name '(?P<name>\w+)' is \w+ (prior to|to before) nonlocal",
    "scope-declaration.parameter": r"name '(?P<name>\w+)' is parameter and (?P<word>\w+)",
    "scope-declaration.both": r"name '(?P<name>\w+)' is nonlocal and global",
    "scope-declaration.annotated": r"annotated name '(?P<name>\w+)' can't be (?P<word>\w+)",
    "scope-declaration.top-level": r"nonlocal declaration not allowed at module level",
    "scope-declaration": r"no binding for nonlocal '(?P<name>\w+)'",
    "misplaced-statement": r"'(?P<word>await|async with|async for)' outside (async )?function",
    "misplaced-statement.comprehension": r"asynchronous comprehension outside",
    "misplaced-statement.yield": r"'yield' inside (\w+ comprehension|generator expression)",
    "misplaced-statement.async-generator": r"'return' with value in async|'yield from' inside async",
    "misplaced-statement.star-import": r"import \* only allowed at module level",
    "misplaced-statement.future": r"from __future__ imports must occur at the beginning",
    "import-form.future": r"future feature (?P<name>\S+) is not defined",
    "import-form.braces": r"not a chance",
    "except-form.order": r"default 'except:' must be last",
    "except-form.mixed": r"cannot have both 'except' and 'except\*'",
    "case-form.capture": r"name capture '(?P<name>\w+)' makes remaining patterns unreachable",
    "case-form.wildcard": r"wildcard makes remaining patterns unreachable",
    "case-form.twice": r"multiple assignments to name '(?P<name>\w+)' in pattern",
    "case-form.alternatives": r"alternative patterns bind different names",
    "star-form": r"can't use starred expression here|cannot use (a |double )?starred|Invalid star expression",
    "star-form.target": r"starred assignment target must be in a list or tuple",
    "star-form.several": r"multiple starred (expressions in assignment|names in sequence pattern)",
    "star-form.comprehension": r"(iterable|dict) unpacking cannot be used in (dict )?comprehension",
    "star-form.order": r"(positional|iterable) argument .*follows keyword argument unpacking",
    "parameter-form.bare-star": r"named (argument|parameter)s must follow bare \*",
    "parameter-form.twice": r"(?P<sign>[*/]) (argument |parameter )?may appear only once",
    "parameter-form.slash": r"/ must be ahead of \*|at least one \w+ must precede /|expected comma between /",
    "parameter-form.last": r"(argument|parameter)s cannot follow var-keyword",
    "parameter-form.star-default": r"var-(positional|keyword) \w+ cannot have default value",
    "parameter-form.order": r"non-default argument follows default|parameter without a default follows",
    "comprehension-form.argument": r"Generator expression must be parenthesized",
    "assignment-form.loop-name": r".* cannot rebind comprehension iteration variable '(?P<name>\w+)",
    "assignment-form.annotation": r"only single target .* be annotated|illegal target for annotation",
    "assignment-form.constant": r"cannot (assign to|delete) (?P<name>__debug__|True|False|None)\b",
    "assignment-form.target": r"cannot assign to |.* is an illegal expression for augmented assignment",
    "statement-form.del": r"cannot delete ",
    "text-form": r"bytes can only contain ASCII",
    "text-form.mixed": r"cannot mix bytes and nonbytes",
    "number-form.long": r"Exceeds the limit \(\d+( digits)?\) for integer string conversion",
}


def named_by(rejection: Rejection) -> tuple[str, str, dict[str, Fact]] | None:
    """Return the rule, variant and facts for Python's message, if it is one of those that name a mistake."""
    for name, pattern in _OBJECTIONS.items():
        if match := re.match(pattern, rejection.message):
            rule, _, variant = name.partition(".")
            return rule, variant, dict(match.groupdict())
    return None
