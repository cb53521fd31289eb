"""Plain Python in place of IPython's magics and shell commands. None of them is ever carried out."""

import re
from collections.abc import Sequence

from causeline.source.compiler import tree_of
from causeline.source.external_names import names_defined_by
from causeline.stages.run.skip_reasons import intended_module

STOP_PREFIX = "jupyter-only-"

_PACKAGE_MANAGERS = frozenset({"pip", "pip3", "conda", "mamba", "micromamba", "uv"})
_LOOKING_COMMANDS = frozenset(
    {
        *("ls", "ll", "dir", "pwd", "cat", "type", "head", "tail", "wc", "echo", "grep", "sort", "tree"),
        *("date", "which", "where", "whoami", "uname", "df", "du", "free", "clear", "cls", "nvidia-smi"),
    }
)
_CHANGING_COMMANDS = frozenset({"cd", "cp", "mv", "rm", "rmdir", "mkdir", "env", "set_env"})
_HARMLESS_MAGICS = frozenset(
    {
        *("matplotlib", "config", "load_ext", "reload_ext", "autoreload", "precision", "xmode", "pprint"),
        *("who", "whos", "who_ls", "history", "lsmagic", "magic", "quickref", "pinfo", "pinfo2", "psource"),
        *("timeit", "memit", "autosave", "pdb", "debug", "store", "reset", "time"),
        *("hist", "dhist", "dirs", "pdef", "pdoc", "pfile", "psearch", "pycat", "page", "tb", "colors"),
        *("less", "more", "man", "ldir", "lf", "lk", "lx", "connect_info", "unload_ext", "automagic"),
    }
)
_PYTHON_CELLS = frozenset({"time", "capture", "prun", "debug"})
_HARMLESS_CELLS = frozenset({"html", "markdown", "latex", "svg", "javascript", "js", "timeit"})
_SHELL_CELLS = frozenset({"bash", "sh", "cmd", "system", "sx", "!"})
_WRITING_CELLS = frozenset({"writefile", "file"})
# Every line magic and alias of a fresh kernel.
_LINE_MAGICS = frozenset(
    """alias alias_magic autoawait autocall automagic autosave bookmark cat cd clear cls code_wrap colors
    conda config connect_info cp debug dhist dirs doctest_mode ed edit env gui hist history killbgscripts
    ldir less lf lk ll load load_ext loadpy logoff logon logstart logstate logstop ls lsmagic lx macro magic
    mamba man matplotlib micromamba mkdir more mv notebook page pastebin pdb pdef pdoc pfile pinfo pinfo2 pip
    popd pprint precision prun psearch psource pushd pwd pycat pylab qtconsole quickref recall rehashx
    reload_ext rep rerun reset reset_selective rm rmdir run save sc set_env subshell sx system tb time timeit
    unalias unload_ext uv who who_ls whos xdel xmode""".split()  # noqa: SIM905
)
_EXTENSION_MAGICS = frozenset({"autoreload", "aimport", "store"})

_ESCAPE = r"(?:%{1,2}(?=[A-Za-z_])|!(?!=))"
_TARGET = r"(?:[\w.,* ]|\[[^\[\]]*\]|\([\w, ]*\))+"
_MAGIC = re.compile(rf"(?:{_TARGET}=\s*)?(?P<command>{_ESCAPE}.*)")
_HELP = re.compile(r"\?{1,2}\s*[\w.*%]*|[\w.*%]+(?:\[-?\d+\])?\?{1,2}")
# What is timed keeps its variables to itself, but an object that it changes stays changed.
_CHANGING_AN_OBJECT = re.compile(r"\]\s*[-+*/]?=(?!=)|\binplace\b|\.insert\(")
_CELL_MAGIC = re.compile(r"%%(\w+|!)(.*)")


def stop(line: int) -> str:
    """Return an expression of unknown value that ends a run without blame, as a missing library does."""
    return f'__import__("{STOP_PREFIX}{line}")'


def stop_with_any_names(line: int) -> str:
    """Return a `stop` that mentions `globals()`, after which the rules call no name undefined."""
    return f"globals().update({stop(line)})"


def without_any_names(line: str) -> str:
    """Return a line with `pass` in place of a `stop_with_any_names`."""
    return re.sub(rf'globals\(\)\.update\(__import__\("{STOP_PREFIX}\d+"\)\)', "pass", line)


def as_automagic(code: str, above: Sequence[str]) -> str | None:
    """Return a cell's only line with the `%` that IPython supplies, or None if it is plain Python.

    `above` are the earlier cells, as Python. A name that they define hides the magic of that name.
    """
    name = re.split(r"[^\w.*]", code.strip())[0]
    rest = code.strip().removeprefix(name).lstrip()
    if name not in _LINE_MAGICS | _EXTENSION_MAGICS or rest.startswith(("=", ",")):
        return None
    is_hidden = any(name in cell and tree_of(cell) and name in names_defined_by(cell) for cell in above)
    return None if is_hidden else f"%{name} {rest}".rstrip()


def line_stand_in(code: str, line: int) -> str | None:
    """Return the Python to put in place of an unindented statement, or None if it is no magic."""
    if _HELP.fullmatch(code.partition("#")[0].strip()):
        return "pass"
    match = _MAGIC.fullmatch(code)
    if not match:
        return None
    command, assignment = match["command"], code[: match.start("command")]
    if timed := re.fullmatch(r"%(?:time|prun)\s+(?:--no-raise-error\s+)?([^-\s].*)", command):
        inner = assignment + timed[1]
        return line_stand_in(inner, line) or inner
    if assignment:
        return assignment + stop(line)
    if command.startswith("!"):
        return "pass" if _changes_nothing(command.lstrip("!")) else stop(line)
    name, *arguments = command.lstrip("%").split()
    if name in _PACKAGE_MANAGERS | _LOOKING_COMMANDS | _CHANGING_COMMANDS:
        return "pass" if _changes_nothing(command.lstrip("%")) else stop(line)
    is_harmless = name in _HARMLESS_MAGICS and not (name == "store" and {"-r", ">", ">>"} & set(arguments))
    is_harmless &= not (name in ("timeit", "memit") and _CHANGING_AN_OBJECT.search(command))
    return "pass" if is_harmless else stop_with_any_names(line)


def cell_stand_in(code: str, body: str, line: int) -> tuple[str, bool] | None:
    """Return the Python for a cell magic's line, and whether the rest is Python. None for other lines."""
    if not (match := _CELL_MAGIC.fullmatch(code)):
        return None
    name, arguments = match[1].lower(), match[2].split()
    if name in _PYTHON_CELLS:
        stored = [word for word in arguments if name == "capture" and word.isidentifier()]
        return (f"{stored[0]} = {stop(line)}" if stored else ""), True
    if name == "timeit" and _CHANGING_AN_OBJECT.search(body):
        return stop_with_any_names(line), False
    if name in _HARMLESS_CELLS or (name in _SHELL_CELLS and not arguments and _changes_nothing(body)):
        return "", False
    is_nameless = name in _WRITING_CELLS or (name in _SHELL_CELLS and not arguments)
    return (stop(line) if is_nameless else stop_with_any_names(line)), False


def _changes_nothing(script: str) -> bool:
    """Whether a run without this shell script is still fair. A library that is missing ends a run anyway."""
    for command in re.split(r"[\n;|&]+", script):
        words = re.sub(r"^\s*(?:python[\d.]*|\{sys.executable\}) -m ", "", command).split()
        if not words or words[0].startswith("#") or words[1:] in (["--version"], ["-V"]):
            continue
        if words[0] in _PACKAGE_MANAGERS:
            # Unless its name is so near a well-known one that it would pass for a typing slip.
            if any(map(intended_module, re.findall(r"\w+", " ".join(words[2:])))):
                return False
        elif words[0] not in _LOOKING_COMMANDS or ">" in command:
            return False
    return True
