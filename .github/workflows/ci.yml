# Tests that read the corpus of public models skip themselves here, because it is not in the repository.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  # Mesa's software renderer gives Linux OpenGL 3.3, so here every picture is tested, and a lack of it is a failure.
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: .ci/run

  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: GREENROOM_BUILD=1 ./run test tests/building

  others:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python -m pip install --constraint constraints.txt ".[dev]"
      - name: See whether the runner has OpenGL 3.3
        run: |
          python -c "import greenroom"
          if ! python -c "import greenroom; greenroom.Renderer().close()"; then
            echo "PYTEST_ADDOPTS=--without-gl" >> "$GITHUB_ENV"
            note="${{ matrix.system }} has no OpenGL 3.3, so rendering and the editor's panels were NOT tested on it."
            echo "::warning::$note"
            echo "$note" >> "$GITHUB_STEP_SUMMARY"
          fi
      - run: pytest -n auto -rs
