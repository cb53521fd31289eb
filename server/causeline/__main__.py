"""`python -P -m causeline`, for where the `causeline` command is not on the path."""

import sys

if __name__ == "__main__":
    # Without -P the working directory comes first, and a student's queue.py would replace Python's own.
    if not sys.flags.safe_path:
        del sys.path[0]

    from causeline.cli import main

    sys.exit(main())
