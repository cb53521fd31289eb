"""Which variable each name in a program refers to, and where each variable is given a value.

`symtable` knows the first but not the second, and its tables don't map back to the tree's nodes.
"""

import ast
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from causeline.core import Part
from causeline.source.linking import Links, Target, link, statements_of

Function = ast.FunctionDef | ast.AsyncFunctionDef
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
# Named, because a union that is spelt out in `isinstance` is built anew for every node.
_Definition = Function | ast.Lambda | ast.ClassDef
_Opener = _Definition | Comprehension
_Declaration = ast.Global | ast.Nonlocal
_Yield = ast.Yield | ast.YieldFrom
_Leaf = ast.Name | ast.Constant
_Node = TypeVar("_Node", bound=ast.AST)


@dataclass(eq=False)
class Variable:
    """One name in one scope, with the nodes that bind it and those that read it."""

    name: str
    scope: "Scope"
    bindings: list[ast.AST] = field(default_factory=list)
    reads: list[ast.Name] = field(default_factory=list)
    is_set_from_inside: bool = False
    """Whether a nested scope assigns it, through `global` or `nonlocal`."""
    is_read_from_inside: bool = False

    @cached_property
    def definitions(self) -> list[ast.AST]:
        """The bindings that are a `def` or a `class`."""
        return [node for node in self.bindings if isinstance(node, _Definition)]


@dataclass(eq=False)
class Scope:
    node: ast.AST
    parent: "Scope | None"
    variables: dict[str, Variable] = field(default_factory=dict)
    declarations: dict[str, ast.Global | ast.Nonlocal] = field(default_factory=dict)
    is_generator: bool = False

    @property
    def frame(self) -> "Scope":
        """The nearest scope that is not a comprehension, which runs as part of the code around it."""
        return self.parent.frame if self.parent and isinstance(self.node, Comprehension) else self

    def outwards(self) -> Iterator["Scope"]:
        """Yield this scope, then those whose variables it can see."""
        yield self
        scope = self.parent
        while scope:
            if not isinstance(scope.node, ast.ClassDef):
                yield scope
            scope = scope.parent

    @cached_property
    def _visible(self) -> list["Scope"]:
        return list(self.outwards())

    def find(self, name: str) -> Variable | None:
        scopes = self._visible
        for scope in scopes:
            if scope.declarations and isinstance(scope.declarations.get(name), ast.Global):
                return scopes[-1].variables.get(name)
            if name in scope.variables:
                return scope.variables[name]
        return None


class Scopes:
    """A program's nodes, with the parent and the scope of each.

    Each of a project's `parts` has a top-level scope of its own, and `module` is that of the first.
    """

    def __init__(self, tree: ast.Module, parts: Sequence[Part] = ()) -> None:
        self.tree, self.parts = tree, parts
        self.module = Scope(tree, None)
        self.modules = {
            part.path: Scope(tree, None) if part is not parts[0] else self.module for part in parts
        }
        self.parent: dict[ast.AST, ast.AST] = {}
        self.scope_of: dict[ast.AST, Scope] = {}
        self.opened_by: dict[ast.AST, Scope] = {tree: self.module}
        self.variable: dict[ast.AST, Variable] = {}
        """The variable of each node that reads or binds one of the program's own."""
        self._around: dict[int, list[ast.expr | ast.stmt]] = {}
        links = link(tree, parts)
        self._place_nodes(tree)
        self._bind_names()
        self._follow_links(links)
        self.assigned_attributes = {
            node.attr
            for node in self.scope_of
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        }

    def nodes(self) -> Iterator[ast.AST]:
        """Yield every node, in the order of the text."""
        return iter(self.scope_of)

    @cached_property
    def script(self) -> list[ast.stmt]:
        """The top-level statements of the checked file."""
        return statements_of(self.tree, self.parts[0]) if self.parts else self.tree.body

    @cached_property
    def placed(self) -> list[ast.expr | ast.stmt]:
        """The expressions and statements, in the order of the text."""
        return [node for node in self.scope_of if isinstance(node, (ast.expr, ast.stmt))]

    def around(self, line: int) -> list[ast.expr | ast.stmt]:
        """Return the expressions and statements that span a line, in the order of the text."""
        if line not in self._around:
            self._around[line] = [n for n in self.placed if n.lineno <= line <= (n.end_lineno or 0)]
        return self._around[line]

    @cached_property
    def words(self) -> frozenset[str]:
        """Every name and attribute that the program mentions."""
        names = (node.id for node in self.placed if isinstance(node, ast.Name))
        return frozenset(names).union(node.attr for node in self.placed if isinstance(node, ast.Attribute))

    @cached_property
    def own_attributes(self) -> set[str]:
        """The attribute names that the program assigns, or that its classes define."""
        return self.assigned_attributes.union(*(scope.variables for scope in self.classes))

    @cached_property
    def member_counts(self) -> Counter[str]:
        """How many classes define each name."""
        return Counter(name for scope in self.classes for name in scope.variables)

    @cached_property
    def classes(self) -> list[Scope]:
        return [scope for opener, scope in self.opened_by.items() if isinstance(opener, ast.ClassDef)]

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parent:
            node = self.parent[node]
            yield node

    def enclosing(self, node: ast.AST, kind: type[_Node]) -> Iterator[_Node]:
        """Yield the node's ancestors of one class, innermost first."""
        return (outer for outer in self.ancestors(node) if isinstance(outer, kind))

    def frame_of(self, node: ast.AST) -> ast.AST:
        """Return the function, lambda, class or module whose body runs the node."""
        return self.scope_of[node].frame.node

    def statement_of(self, node: ast.AST) -> ast.AST:
        return next((outer for outer in (node, *self.ancestors(node)) if isinstance(outer, ast.stmt)), node)

    def bound_within(self, *roots: ast.AST) -> set[Variable]:
        """Return the variables that are bound or deleted anywhere in these nodes."""
        nodes = (node for root in roots for node in ast.walk(root))
        return {self.variable[node] for node in nodes if node in self.variable and bound_name(node)}

    def _place_nodes(self, tree: ast.Module) -> None:
        outside: dict[ast.AST, Scope] = {
            statement: self.modules[part.path]
            for part in self.parts
            for statement in statements_of(tree, part)
        }
        pending: list[tuple[ast.AST, Scope]] = [(tree, self.module)]
        while pending:
            node, scope = pending.pop()
            scope = self.scope_of[node] = outside.get(node, scope)
            if isinstance(node, _Leaf):  # Half of all nodes, and they hold no others.
                continue
            if isinstance(node, _Declaration) and scope.parent:
                scope.declarations.update(dict.fromkeys(node.names, node))
            elif isinstance(node, ast.NamedExpr):
                outside[node.target] = scope.frame
            elif isinstance(node, _Yield):
                scope.frame.is_generator = isinstance(scope.frame.node, Function)
            elif isinstance(node, _Opener):
                outside.update(dict.fromkeys(evaluated_outside(node), scope))
                scope = self.opened_by[node] = Scope(node, scope)
            # Contexts and operators are shared between nodes, and say nothing of scope.
            children = [child for child in children_of(node) if child._fields or child._attributes]
            for child in reversed(children):
                self.parent[child] = node
                pending.append((child, scope))

    def _bind_names(self) -> None:
        bindings = [(node, name) for node in self.scope_of if (name := bound_name(node))]
        for node, name in bindings:
            scope = self.scope_of[node]
            declaration = scope.declarations.get(name)
            if not isinstance(declaration, ast.Nonlocal):
                owner = list(scope.outwards())[-1] if declaration else scope
                owner.variables.setdefault(name, Variable(name, owner))
        for node, name in bindings:
            if variable := self.scope_of[node].find(name):
                self.variable[node] = variable
                variable.bindings.append(node)
                variable.is_set_from_inside |= variable.scope is not self.scope_of[node]
        for node, scope in self.scope_of.items():
            if isinstance(node, ast.Name) and node not in self.variable and (variable := scope.find(node.id)):
                self.variable[node] = variable
                variable.reads.append(node)
                variable.is_read_from_inside |= variable.scope.frame is not scope.frame

    def _follow_links(self, links: dict[Path, Links]) -> None:
        """Make each name that is imported from another of the files a read of the variable there."""
        aliases = {alias: target for each in links.values() for alias, target in each.names.items()}

        def origin(variable: Variable | None) -> Variable | None:
            for _ in links:  # Files may import a name from each other in a circle.
                if variable and len(variable.bindings) == 1 and (first := variable.bindings[0]) in aliases:
                    assert isinstance(first, ast.alias)
                    variable = find(aliases[first]) or variable
            return variable

        def find(target: Target) -> Variable | None:
            return self.modules[target[0]].variables.get(target[1])

        for part in self.parts:
            own = links[part.path]
            nodes = (
                node for each in statements_of(self.tree, part) if part.imports for node in ast.walk(each)
            )
            for name in (n for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)):
                before = self.variable.get(name)
                starred = next(filter(None, (find((file, name.id)) for file in own.starred)), None)
                variable = origin(find(own.qualified[name]) if name in own.qualified else before or starred)
                if variable and variable is not before:
                    if before:
                        before.reads.remove(name)
                    self.variable[name] = variable
                    variable.reads.append(name)
                    variable.is_read_from_inside = True


def bound_name(node: ast.AST) -> str | None:
    """Return the name that the node binds or deletes, if any."""
    match node:
        case ast.Name(ctx=ast.Store() | ast.Del()):
            return node.id
        case ast.arg():
            return node.arg
        case ast.alias() if node.name != "*":
            return node.asname or node.name.partition(".")[0]
        case ast.MatchMapping():
            return node.rest
        case ast.alias():
            return None
    # Definitions, handlers, patterns, and the type parameters of newer Pythons.
    name = getattr(node, "name", None)
    return name if isinstance(name, str) else None


def evaluated_outside(node: _Opener) -> list[ast.expr]:
    """Return the parts of a definition or comprehension that run in the scope around it, such as defaults."""
    if isinstance(node, Comprehension):
        return [node.generators[0].iter]
    if isinstance(node, ast.ClassDef):
        return [*node.decorator_list, *node.bases, *(keyword.value for keyword in node.keywords)]
    decorators = [] if isinstance(node, ast.Lambda) else node.decorator_list
    return [*decorators, *node.args.defaults, *filter(None, node.args.kw_defaults)]


def walk_frame(*roots: ast.AST) -> Iterator[ast.AST]:
    """Yield the roots and the nodes under them in the order of the text, without entering definitions."""
    pending = list(reversed(roots))
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, _Definition):
            pending += children_of(node)[::-1]


def children_of(node: ast.AST) -> list[ast.AST]:
    """Return what `ast.iter_child_nodes` yields, in half the time."""
    children: list[ast.AST] = []
    for name in node._fields:
        value = getattr(node, name, None)
        if isinstance(value, ast.AST):
            children.append(value)
        elif value and isinstance(value, list):
            children += [each for each in value if isinstance(each, ast.AST)]
    return children
