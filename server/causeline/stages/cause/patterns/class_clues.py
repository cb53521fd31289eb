"""The places and facts that the tables use for classes, their methods and their fields."""

import ast

from causeline.source.queries import called, changes_an_object, has_a_result, is_stored, only_value
from causeline.source.scopes import Function
from causeline.stages.cause.patterns import classes
from causeline.stages.cause.patterns.clues import Clues, Vocabulary

_OPERATOR_METHODS = {
    "+": "add",
    "-": "sub",
    "*": "mul",
    "/": "truediv",
    "//": "floordiv",
    "%": "mod",
    "**": "pow",
    "&": "and",
    "|": "or",
    "^": "xor",
    "@": "matmul",
    "<<": "lshift",
    ">>": "rshift",
    "<": "lt",
    "<=": "le",
    ">": "gt",
    ">=": "ge",
}


def _class(clues: Clues) -> ast.ClassDef | None:
    if clues.type_name:
        return classes.class_named(clues.scopes, clues.type_name)
    value = clues.place("value")
    named = classes.class_named(clues.scopes, clues.type_of(value) or "") if value else None
    return named or classes.class_meant(clues.scopes, value)


def _alias(clues: Clues) -> ast.AST | None:
    """Return the name that the entry's value was assigned, with no brackets after it."""
    value = clues.place("value")
    given = only_value(clues.scopes, value) if value else None
    return given if isinstance(given, ast.Name | ast.Attribute) else None


def _method(clues: Clues) -> Function | None:
    """Return the `class`'s method of the name `special` or `name`, or else the program's only one."""
    name, own = clues.given.get("special") or str(clues.fact("name")), _class(clues)
    return classes.method_of(clues.scopes, own, name) if own else classes.function_named(clues.scopes, name)


def _field(clues: Clues) -> ast.AST | None:
    """Return the annotation of `name` in the class that is being defined."""
    around = (clues.context.node, *clues.scopes.ancestors(clues.context.node))
    body = next((node.body for node in around if isinstance(node, ast.ClassDef)), [])
    fields = (node for node in body if isinstance(node, ast.AnnAssign))
    return next((node for node in fields if clues.context.code(node.target) == clues.given["name"]), None)


def _undecorated(clues: Clues) -> ast.AST | None:
    """Return the `class`, if it lists fields as a dataclass does but has no decorator."""
    own = _class(clues)
    has_fields = own and any(isinstance(node, ast.AnnAssign) for node in own.body)
    return own if own and has_fields and not own.decorator_list else None


def _untyped_field(clues: Clues) -> ast.AST | None:
    """Return the first name that the called dataclass assigns without a type."""
    own = classes.class_meant(clues.scopes, clues.place("callee"))
    if not own or "dataclass" not in classes.decorators_of(own):
        return None
    names = (node.targets[0] for node in own.body if isinstance(node, ast.Assign))
    return next((name for name in names if isinstance(name, ast.Name) and not name.id.isupper()), None)


def _caught_class(clues: Clues) -> ast.AST | None:
    """Return the class with no parent that the failing `except` names."""
    handlers = (node for node in clues.scopes.nodes() if isinstance(node, ast.ExceptHandler))
    caught = next((node.type for node in handlers if node.lineno == clues.context.plain.effect.line), None)
    named = (classes.class_meant(clues.scopes, part) for part in (ast.walk(caught) if caught else ()))
    return next((each for each in named if each and not each.bases), None)


def _store(clues: Clues) -> ast.AST | None:
    """Return an assignment to the attribute `name` in a method of the `class`."""
    own = _class(clues)
    stores = (node for node in (ast.walk(own) if own else ()) if changes_an_object(node))
    return next((node for node in stores if getattr(node, "attr", "") == clues.given["name"]), None)


def _forgetful_decorator(clues: Clues) -> Function | None:
    """Return the callee's decorator, if that is the student's and returns nothing."""
    variable = clues.scopes.variable.get(clues.place("callee") or clues.context.node)
    function = variable.bindings[0] if variable and len(variable.bindings) == 1 else None
    if not isinstance(function, Function) or len(function.decorator_list) != 1:
        return None
    decorator = classes.function_named(clues.scopes, clues.context.code(function.decorator_list[0]))
    return None if decorator and has_a_result(decorator) else decorator


def _members(clues: Clues) -> str | None:
    """Return the names that the `class` assigns in its body, as an enumeration does its members."""
    own = _class(clues)
    targets = [node.targets[0] for node in (own.body if own else ()) if isinstance(node, ast.Assign)]
    return ", ".join(map(clues.context.code, targets)) or None


def _operator_method(clues: Clues) -> str | None:
    """Return the method behind the operator `sign`: the reflected one, if the entry says `side = "r"`."""
    name = _OPERATOR_METHODS.get(sign := clues.given["sign"]) or _OPERATOR_METHODS.get(sign.rstrip("="))
    return name and f"__{clues.given.get('side', '')}{name}__"


def _is_class_line(clues: Clues) -> bool:
    """Whether making a class failed, and not a call in its brackets."""
    node = clues.context.node
    return isinstance(clues.scopes.statement_of(node), ast.ClassDef) and not isinstance(node, ast.Call)


def _in_property(clues: Clues) -> str | None:
    """Return the name of the property that reads or assigns itself."""
    node = clues.context.node
    function = clues.scopes.frame_of(node)
    if not isinstance(function, Function) or function.name != getattr(node, "attr", None):
        return None
    return (
        function.name
        if ("setter" if is_stored(node) else "property") in classes.decorators_of(function)
        else None
    )


def _callee_decorators(clues: Clues) -> str | None:
    function = classes.function_named(clues.scopes, called(clues.context.node))
    return " ".join(classes.decorators_of(function)) if function else None


VOCABULARY = Vocabulary(
    places={
        "class": _class,
        "named_class": lambda clues: classes.class_meant(clues.scopes, clues.place("value")),
        "alias": _alias,
        "stored_class": lambda clues: classes.stored_class(clues.context, clues.place("value")),
        "method": _method,
        "def": lambda clues: classes.function_named(clues.scopes, clues.given["qualified"]),
        "field": _field,
        "undecorated": _undecorated,
        "untyped_field": _untyped_field,
        "caught_class": _caught_class,
        "store": _store,
        "decorator": _forgetful_decorator,
    },
    facts={
        "members": _members,
        "decorators": lambda clues: " ".join(classes.decorators_of(it)) if (it := _method(clues)) else None,
        "operator_method": _operator_method,
        "parents": lambda clues: (
            ", ".join(map(clues.context.code, it.bases)) if (it := _class(clues)) else None
        ),
        "in_class_line": lambda clues: "yes" if _is_class_line(clues) else None,
        "own_attribute": lambda clues: (
            name if (name := clues.given["name"]) in clues.scopes.own_attributes else None
        ),
        "in_property": _in_property,
        "callee_decorators": _callee_decorators,
    },
)
