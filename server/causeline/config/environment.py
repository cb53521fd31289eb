"""Files and folders that environment variables name."""

import os
from pathlib import Path


def path_named_by(variable: str) -> Path | None:
    """Never a relative one, which would start at the working directory, and that is often the workspace."""
    path = Path(os.environ.get(variable, ""))
    return path if path.is_absolute() else None
