"""`python -m models.recipe CORPUS` retrains the model, or finetunes it on a course's own submissions."""

import argparse
import os
import sys
from pathlib import Path
from typing import Any

from bench.records import DataError
from causeline.core.errors import UnavailableError
from models.recipe.plan import Plan

_MODELS = Path(__file__).parents[1]
_AFRESH: dict[str, Any] = {"mutants": 14_000, "trial_mutants": 450, "epochs": 2.5, "out": _MODELS / "shipped"}
_FROM_A_BUNDLE: dict[str, Any] = {"mutants": 1_000, "epochs": 2.0}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m models.recipe", description="Train Causeline's model.")
    add = parser.add_argument
    add(
        "corpus",
        type=Path,
        help="a corpus, with or without train/ and dev/, or a folder with PyMETA's train.csv",
    )
    add(
        "--from",
        dest="start",
        type=Path,
        metavar="BUNDLE",
        help="finetune this one, such as models/shipped; it overrides --encoder and --layers",
    )
    add("--out", type=Path, help="where the bundle goes (models/shipped; required with --from)")
    add("--work", type=Path, default=_MODELS / "work", help="samples and checkpoints (models/work)")
    add("--encoder", default="sentence-transformers/all-MiniLM-L6-v2", help="a name or folder (%(default)s)")
    add("--layers", type=int, default=3, help="how many of its layers to keep (%(default)s)")
    add(
        "--mutants",
        type=int,
        help=f"how many to make ({_AFRESH['mutants']}; with --from {_FROM_A_BUNDLE['mutants']})",
    )
    add(
        "--trial-mutants",
        type=int,
        help=f"how many more to try edits on ({_AFRESH['trial_mutants']}; with --from none)",
    )
    add(
        "--epochs",
        type=float,
        help=f"passes over the samples ({_AFRESH['epochs']}; with --from {_FROM_A_BUNDLE['epochs']})",
    )
    add("--exclude", action="append", default=[], metavar="SOURCE", help="leave out one source of the corpus")
    add("--extra", action="append", default=[], type=Path, metavar="CORPUS", help="also learn from this one")
    add("--seed", type=int, default=0)
    add("--jobs", type=int, default=os.cpu_count() or 1, help="cores to use (all)")
    return parser


def main() -> int:
    parser = _parser()
    given = {name: value for name, value in vars(parser.parse_args()).items() if value is not None}
    options = (_FROM_A_BUNDLE if "start" in given else _AFRESH) | given
    if "out" not in options:
        parser.error("--from needs --out, the folder for the new bundle")
    if min(options["layers"], options["epochs"], options["jobs"]) <= 0:
        parser.error("--layers, --epochs and --jobs must be above 0")
    try:
        from models.recipe.retrain import retrain
    except ModuleNotFoundError as error:
        parser.exit(2, f'Training needs {error.name}. Install the extra with: pip install -e ".[train]"\n')
    try:
        retrain(Plan(**options))
    except (DataError, UnavailableError, OSError) as error:
        parser.exit(2, f"{error}\n")
    except KeyboardInterrupt:
        parser.exit(130, "Stopped. The same command carries on from the last checkpoint.\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
