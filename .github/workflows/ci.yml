# Runs the suite on Linux, macOS and Windows. On a tag it also builds the wheels and the sdist, and
# keeps them as the run's artifacts. It publishes nothing.
name: CI

on:
  push:
    branches: [main]
    tags: ["*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    name: Test ${{ matrix.python }} on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
        include:
          - { os: ubuntu-24.04-arm, python: "3.12" }
          - { os: ubuntu-latest, python: "3.13" }
          - { os: ubuntu-latest, python: "3.14t" }
    env:
      ROOTWARD_BUILD: compiled
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - name: Install
        if: ${{ !endsWith(matrix.python, 't') }}
        run: pip install ".[test]"
      - name: Install, without the test libraries that have no free-threaded build
        if: ${{ endsWith(matrix.python, 't') }}
        run: |
          python .ci/requirements.py newest test | grep -Ev '^(datafusion|duckdb|polars)' >"$RUNNER_TEMP/test.txt"
          pip install ".[audit,dask]" --requirement "$RUNNER_TEMP/test.txt"
      - name: Test both backends
        run: pytest -n auto

  wheels:
    name: Wheels on ${{ matrix.os }}
    if: github.ref_type == 'tag'
    needs: test
    runs-on: ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        # Each machine builds for its own processor, and so can try its wheels.
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-15-intel, macos-latest, windows-latest]
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install "cibuildwheel==4.4.*"
      - run: cibuildwheel --output-dir wheelhouse
      - uses: actions/upload-artifact@v6
        with:
          name: wheels-${{ matrix.os }}
          path: wheelhouse/*.whl
          if-no-files-found: error

  sdist:
    if: github.ref_type == 'tag'
    needs: test
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install build
      - run: python -m build --sdist
      - uses: actions/upload-artifact@v6
        with:
          name: sdist
          path: dist/*.tar.gz
          if-no-files-found: error
