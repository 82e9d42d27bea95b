name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        include:
          # Many of the other tests need Linux's own tools, /proc or network namespaces.
          - { system: ubuntu-latest, python: "3.11", tests: tests }
          - { system: windows-latest, python: "3.12", tests: tests/urls }
          - { system: macos-latest, python: "3.12", tests: tests/urls }
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: pyproject.toml
      - name: Install
        run: python -m pip install -e ".[test]"
      - name: Test what differs between systems
        run: python -m pytest -q -m "" tests/windows
      # Without CI in the environment, a test is skipped if it needs a program that the runner lacks.
      - name: Test the rest
        env:
          TESTS: ${{ matrix.tests }}
          PYTHONUTF8: "1"
        run: |
          read -ra folders <<<"$TESTS"
          env -u CI python -m pytest -q -n 4 "${folders[@]}"
