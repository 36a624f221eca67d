# Large sizes and sweeps on the GPUs of a self-hosted runner, compared with the last good night.
# Give the runner the label "gpu", and run ./run on it once to install what the build needs.
name: nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      accept:
        description: Make this run the baseline, even if it regressed
        type: boolean
        default: false

permissions:
  contents: read

concurrency:
  group: nightly

jobs:
  hardware:
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 360
    env:
      WAVECHECK_JOURNAL: ${{ github.workspace }}/tonight
    steps:
      - uses: actions/checkout@v4

      - name: Build
        run: |
          cmake --preset nightly
          cmake --build --preset nightly

      # Status 8 means that tests failed. Only the report knows whether those failures are new.
      - name: Run
        id: run
        timeout-minutes: 300
        run: ctest --preset nightly --parallel "$(nproc)" || [[ $? == 8 ]]

      - name: Compare with the baseline
        if: ${{ !cancelled() }}
        run: |
          baseline=()
          if [[ -d ~/wavecheck-baseline ]]; then baseline=(--baseline ~/wavecheck-baseline); fi
          build-nightly/bin/wavecheck report --require-kernel "${baseline[@]}" tonight \
            --html report.html --markdown "$GITHUB_STEP_SUMMARY"

      # A night that regressed does not become the baseline, so the job stays red until someone acts.
      - name: Keep as the baseline
        if: ${{ success() || (inputs.accept && steps.run.outcome == 'success') }}
        run: |
          test -d tonight
          rm -rf ~/wavecheck-baseline
          cp -r tonight ~/wavecheck-baseline

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: nightly-report
          path: |
            report.html
            tonight/
