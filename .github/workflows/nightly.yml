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
  actions: read # for the baseline, which is an artifact of an earlier run

concurrency:
  group: nightly

jobs:
  hardware:
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 360
    env:
      WAVECHECK_JOURNAL: ${{ github.workspace }}/tonight
    steps:
      - uses: actions/checkout@v6

      - name: Build
        run: |
          cmake --preset nightly
          cmake --build --preset nightly

      # Status 8 means that tests failed. Only the report knows whether those failures are new.
      - name: Run
        id: run
        timeout-minutes: 300
        run: ctest --preset nightly --parallel "$(nproc)" || [[ $? == 8 ]]

      # An artifact, so that every runner sees the same one, and a new one never harms the last.
      - name: Find the baseline
        id: baseline
        if: ${{ !cancelled() }}
        uses: actions/github-script@v8
        with:
          result-encoding: string
          script: |
            const all = await github.paginate(github.rest.actions.listArtifactsForRepo,
              {...context.repo, name: 'nightly-baseline', per_page: 100});
            const ours = all.filter(({expired, workflow_run: run}) => !expired &&
              run.head_repository_id === run.repository_id && run.head_branch === process.env.GITHUB_REF_NAME);
            ours.sort((a, b) => Date.parse(b.created_at) - Date.parse(a.created_at));
            return ours.length ? String(ours[0].workflow_run.id) : '';

      - uses: actions/download-artifact@v7
        if: ${{ !cancelled() && steps.baseline.outputs.result }}
        with:
          name: nightly-baseline
          path: baseline
          run-id: ${{ steps.baseline.outputs.result }}
          github-token: ${{ github.token }}

      - name: Compare with the baseline
        if: ${{ !cancelled() }}
        run: |
          baseline=()
          if [[ -d baseline ]]; then baseline=(--baseline baseline); fi
          build-nightly/bin/wavecheck report --require-kernel "${baseline[@]}" tonight \
            --html report.html --markdown "$GITHUB_STEP_SUMMARY"

      # A night that regressed does not become the baseline, so the job stays red until someone acts.
      - name: Keep as the baseline
        if: ${{ success() || (inputs.accept && steps.run.outcome == 'success') }}
        uses: actions/upload-artifact@v7
        with:
          name: nightly-baseline
          path: tonight/
          if-no-files-found: error
          overwrite: true

      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: nightly-report
          path: |
            report.html
            tonight/
