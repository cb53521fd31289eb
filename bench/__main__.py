import io
import sys

if __name__ == "__main__":
    try:
        from bench.cli import main
    except ModuleNotFoundError as error:
        print(
            f"The benchmark needs {error.name}, which is not installed. "
            'In the project\'s folder, run: python -m pip install -e ".[bench]"',
            file=sys.stderr,
        )
        sys.exit(2)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A path or a source's name may not fit the terminal's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    sys.exit(main(sys.argv[1:]))
