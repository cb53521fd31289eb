# This workflow has never been run. Until it has, docs/testing.md says what is known of each system.
name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  suite:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install -e ".[test]"
      - run: python -m pytest -q
      # Apart, since pandas words some errors differently once pyarrow is there.
      - run: python -m pip install -e ".[test,writers]"
      - run: python -m pytest -q tests/sandbox/test_writers.py
