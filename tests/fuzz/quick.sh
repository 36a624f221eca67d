#!/usr/bin/env bash
# quick.sh FUZZER [OPTION | SEED_FOLDER]...: a short run from a fixed seed.
set -euo pipefail

# libFuzzer writes what it finds to its first folder, which must not be the seeds'.
corpus=$(mktemp -d)
trap 'rm -rf "$corpus"' EXIT
"$1" -seed=1 -runs=20000 -max_total_time=10 -timeout=20 "$corpus" "${@:2}"
