#!/usr/bin/env bash
# Runs a suite as a Slurm job array, one shard to a task, and merges the journals.
set -euo pipefail

usage() {
    cat <<'END'
usage: wavecheck-slurm [OPTIONS] FOLDER SUITE [SUITE'S ARGUMENTS]

  --shards N        the size of the array (default 4)
  --resume          finish the run that is in FOLDER
  --baseline PATH   as for wavecheck report
  --require-kernel  as for wavecheck report

The nodes must see FOLDER and SUITE. FOLDER gets the journals, the logs, report.html and report.md.
Slurm's own variables choose where the tasks run: SBATCH_PARTITION, SBATCH_GRES, SBATCH_TIMELIMIT.
The exit status is that of wavecheck report.
END
}

fail() {
    echo "wavecheck-slurm: $1" >&2
    exit 2
}

# sbatch runs a copy of this script for each task. --resume lets a task that Slurm requeues carry on.
if [[ ${1:-} == --task ]]; then
    export WAVECHECK_SEED=$4
    own=(--shard-count "$3" --shard-index "$SLURM_ARRAY_TASK_ID" --journal "$2/" --resume --allow-running-no-tests)
    shift 4
    # Ours go after the suite's options, to override them, but before a --, after which all are specs.
    options=()
    while (($#)) && [[ $1 != -- ]]; do options+=("$1") && shift; done
    exec "${options[@]}" "${own[@]}" "$@"
fi

shards=4 resume=false report_options=()
while [[ ${1:-} == -* ]]; do
    case $1 in
    --shards) shards=${2:-} && shift ;;
    --baseline) report_options+=("$1" "${2:-}") && shift ;;
    --require-kernel) report_options+=("$1") ;;
    --resume) resume=true ;;
    -h | --help) usage && exit ;;
    *) fail "unknown option $1; --help lists them" ;;
    esac
    shift || fail "the last option needs a value"
done
(($# >= 2)) || fail "name a folder and a suite; --help says more"
[[ $shards =~ ^[1-9][0-9]*$ ]] || fail "--shards needs a positive number, not '$shards'"
suite=$(command -v -- "$2") || fail "cannot find the suite $2"
suite=$(realpath -- "$suite")
wavecheck=$(PATH="$(dirname -- "$0"):$(dirname -- "$suite"):$PATH" command -v wavecheck) ||
    fail "cannot find the wavecheck command beside this script, beside the suite or on PATH"
mkdir -p -- "$1"
folder=$(realpath -- "$1")

if $resume; then
    [[ -f $folder/settings ]] || fail "there is no run to resume in $folder"
    read -r shards seed <"$folder/settings"
else
    # Tasks would take an earlier run's results for their own.
    [[ ! -e $folder/settings ]] || fail "$folder holds a run already: choose a new folder, or --resume"
    command -v sbatch >/dev/null || fail "cannot find sbatch"
    seed=${WAVECHECK_SEED:-random-device}
    if [[ $seed == random-device || $seed == time ]]; then seed=$((RANDOM << 15 | RANDOM)); fi
    echo "$shards $seed" >"$folder/settings"
fi

echo "$shards shards, with WAVECHECK_SEED=$seed"
cancel() {
    local job cluster
    kill $! 2>/dev/null || true
    if IFS=';' read -r job cluster <"$folder/job"; then
        scancel ${cluster:+--clusters "$cluster"} "$job" || fail "interrupted, and job $job could not be cancelled"
        fail "interrupted: job $job is cancelled, and --resume finishes the run"
    fi
    fail "interrupted before sbatch named a job; see squeue --name wavecheck"
}
trap cancel INT TERM HUP

# --parsable makes sbatch print JOB or JOB;CLUSTER, as soon as the job is accepted.
sbatch --wait --parsable --job-name wavecheck --array "0-$((shards - 1))" --output "${folder//%/%%}/shard-%a.log" \
    --open-mode append "$0" --task "$folder" "$shards" "$seed" "$suite" "${@:3}" >"$folder/job" &
if ! wait $!; then
    if [[ ! -s $folder/job ]]; then
        $resume || rm -- "$folder/settings"
        fail "sbatch refused the job, so nothing ran"
    fi
    echo "Not every task succeeded; their logs are in $folder" >&2
fi
exec "$wavecheck" report "${report_options[@]}" --html "$folder/report.html" --markdown "$folder/report.md" \
    "$folder"
