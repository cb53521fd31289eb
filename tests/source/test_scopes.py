import ast
import symtable

from causeline.source.scopes import Scopes

PROGRAM = """
import os.path, sys as system
limit = 1

def outer(a, *rest, b=limit, **options):
    global made
    made = total = 0
    try:
        with open(a) as file:
            del rest
    except OSError as error:
        pass

    class Inner:
        size = total

    def inner():
        nonlocal total
        total = step = 1
"""


def test_each_scope_has_the_variables_that_python_gives_it():
    def tables(table):
        yield table
        for child in table.get_children():
            yield from tables(child)

    theirs = {
        table.get_name(): {symbol.get_name() for symbol in table.get_symbols() if symbol.is_local()}
        for table in tables(symtable.symtable(PROGRAM, "program", "exec"))
        if table.get_name() != "__annotate__"  # Python 3.14's own function for the annotations
    }
    theirs["top"].add("made")
    ours = {
        getattr(node, "name", "top"): set(scope.variables)
        for node, scope in Scopes(ast.parse(PROGRAM)).opened_by.items()
    }

    assert ours == theirs
