# Lint, sanitizers and every test; and the conformance suite's report for each emulated target. It needs no GPU.
name: emulated

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: emulated-${{ github.ref }}
  cancel-in-progress: true

jobs:
  everything:
    runs-on: ubuntu-latest
    container:
      image: debian:12
      # ThreadSanitizer turns address randomisation off for itself, which Docker's default filter forbids.
      options: --init --security-opt seccomp=unconfined
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6

      - name: Lint, build and test
        run: ./run test

  conformance:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        target: [gfx90a, gfx942, gfx950, gfx1030, gfx1100, gfx1201, gfx1250]
    steps:
      - uses: actions/checkout@v6

      - name: Build and run
        run: ./run -DWAVECHECK_DEVICE=emulator -DWAVECHECK_ARCHS=${{ matrix.target }}

      - name: Report
        if: ${{ !cancelled() }}
        run: >-
          build/bin/wavecheck report --require-kernel build/journals
          --html report.html --markdown "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: report-${{ matrix.target }}
          path: |
            report.html
            build/journals/
