"""`python -m causeline`, for where the `causeline` command is not on the path."""

import sys

from causeline.cli import main

if __name__ == "__main__":
    sys.exit(main())
