# The conformance suite on each emulated target. It needs no GPU.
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
  conformance:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        target: [gfx90a, gfx942, gfx950, gfx1030, gfx1100, gfx1201, gfx1250]
    steps:
      - uses: actions/checkout@v4

      - name: Build and run
        run: ./run -DWAVECHECK_DEVICE=emulator -DWAVECHECK_ARCHS=${{ matrix.target }}

      - name: Report
        if: ${{ !cancelled() }}
        run: >-
          build/bin/wavecheck report --require-kernel build/journals
          --html report.html --markdown "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report-${{ matrix.target }}
          path: |
            report.html
            build/journals/
