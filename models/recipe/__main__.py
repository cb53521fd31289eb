"""`python -m models.recipe CORPUS` retrains the model."""

import argparse
import os
import sys
from pathlib import Path

from bench.records import DataError

_MODELS = Path(__file__).parents[1]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m models.recipe", description="Retrain Causeline's model.")
    add = parser.add_argument
    add("corpus", type=Path, help="a folder with train/ to learn from and dev/ to calibrate on")
    add("--out", type=Path, default=_MODELS / "shipped", help="where the bundle goes (models/shipped)")
    add("--work", type=Path, default=_MODELS / "work", help="samples and checkpoints (models/work)")
    add("--encoder", default="sentence-transformers/all-MiniLM-L6-v2", help="a name or folder (%(default)s)")
    add("--layers", type=int, default=3, help="how many of its layers to keep (%(default)s)")
    add("--mutants", type=int, default=30_000, help="how many to make (%(default)s)")
    add("--epochs", type=float, default=1.5, help="passes over the samples (%(default)s)")
    add("--seed", type=int, default=0)
    add("--jobs", type=int, default=os.cpu_count() or 1, help="cores to use (all)")
    options = parser.parse_args()
    if min(options.layers, options.epochs, options.jobs) <= 0:
        parser.error("--layers, --epochs and --jobs must be above 0")
    try:
        from models.recipe.retrain import Plan, retrain
    except ModuleNotFoundError as error:
        parser.exit(2, f'Training needs {error.name}. Install the extra with: pip install -e ".[train]"\n')
    try:
        retrain(Plan(**vars(options)))
    except (DataError, OSError) as error:
        parser.exit(2, f"{error}\n")
    except KeyboardInterrupt:
        parser.exit(130, "Stopped. The same command carries on from the last checkpoint.\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
