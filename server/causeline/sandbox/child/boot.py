"""The script that the student's interpreter starts: `boot.py fork|once|compile [libraries]`."""

import sys


def main() -> None:
    startup_modules = frozenset(sys.modules)
    folder = sys.path.pop(0)

    from importlib import import_module
    from importlib.machinery import ModuleSpec

    # Loaded under a private name, so that neither causeline nor its folder is on the student's path.
    package = type(sys)("_causeline_child")
    package.__spec__ = ModuleSpec(package.__name__, None, is_package=True)
    package.__path__ = [folder]
    sys.modules[package.__name__] = package

    if sys.argv[1] == "compile":
        import_module(".compiler", package.__name__).serve()
    else:
        import_module(".worker", package.__name__).serve(
            sys.argv[1] == "fork", "libraries" in sys.argv, startup_modules
        )


if __name__ == "__main__":
    main()
