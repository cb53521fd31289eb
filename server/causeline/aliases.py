"""Keeps the import paths of earlier releases working. Nothing inside the package may use them."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType

# An old module, or a package with all that is in it, and where that lives now.
MOVED = {
    "causeline.cancel": "causeline.core.cancel",
    "causeline.course": "causeline.config.course",
    "causeline.diagnosis": "causeline.core.diagnosis",
    "causeline.document": "causeline.core.document",
    "causeline.errors": "causeline.core.errors",
    "causeline.grading": "causeline.pipeline.grading",
    "causeline.layers": "causeline.config.settings",
    "causeline.layers.requests": "causeline.config.settings.answers",
    "causeline.layers.trust_store": "causeline.config.settings.answers",
    "causeline.levels": "causeline.core.levels",
    "causeline.mistake": "causeline.core.mistake",
    "causeline.rules": "causeline.stages.rules",
    "causeline.rules.program": "causeline.source.program",
    "causeline.run": "causeline.stages.run",
    "causeline.run.guarded": "causeline.sandbox",
    "causeline.run.session": "causeline.sandbox.session",
    "causeline.settings": "causeline.config.settings",
    "causeline.taxonomy": "causeline.core.taxonomy",
    "causeline.words": "causeline.core.words",
}
# By old module: the names in it that have changed. They exist once that old path is imported.
RENAMED = {"causeline.layers.resolver": {"Asker": "Overrides"}}


class AliasFinder:
    """An import hook that answers an old path with the very module that it stands for, not a copy."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        old = name
        while old and old not in MOVED:
            old = old.rpartition(".")[0]
        if not old or not find_spec(new := MOVED[old] + name.removeprefix(old)):
            return None
        return ModuleSpec(name, self, loader_state=new)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, placeholder: ModuleType) -> None:
        assert placeholder.__spec__
        module = sys.modules[placeholder.__name__] = import_module(placeholder.__spec__.loader_state)
        for old in MOVED:
            # `from causeline.rules import program` finds a module that left its package only as an attribute.
            if old.rpartition(".")[0] == placeholder.__name__:
                import_module(old)
        for old, new in RENAMED.get(placeholder.__name__, {}).items():
            setattr(module, old, getattr(module, new))


def moved_module(name: str) -> ModuleType:
    """Return `causeline.document` and the like, for a program that has only imported `causeline`."""
    if f"causeline.{name}" not in MOVED:
        raise AttributeError(f"module 'causeline' has no attribute {name!r}")
    return import_module(f"causeline.{name}")
