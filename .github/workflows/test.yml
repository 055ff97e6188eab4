name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - name: Start as a learner does
        run: python course.py --no-open
      - name: Install the rest
        run: python course.py setup
      - name: Test
        run: python course.py test
      - name: Check the style and the types
        if: runner.os == 'Linux'
        run: |
          .venv/bin/python -m ruff check .
          .venv/bin/python -m ruff format --check .
          .venv/bin/python -m mypy
          npm install --no-package-lock --no-audit --no-fund
          npm run lint
      - name: Test on the newest Python, and on the oldest libraries
        if: runner.os == 'Linux' && matrix.python == '3.11'
        run: bash .ci/versions
