#!/bin/sh
# Rebuilds the conformance suite's kernels at other levels of optimisation, runs the suite with them on the
# emulator, and fails on any finding. Wrong values do not count: some lane exchanges are only right when optimised.
#
# usage: calibrate.sh BUILD [-l LEVELS] [-a TARGETS] [-k KERNEL_TARGETS] [SPEC]
set -eu

source=$(cd "$(dirname "$0")/../.." && pwd)
build=$(cd "${1:?name the build folder}" && pwd)
shift
levels="O0 O1 O2 O3"
archs="gfx90a gfx942 gfx950 gfx1030 gfx1100 gfx1201 gfx1250"
kernels=wavecheck-kernels
while getopts l:a:k: option; do
  case $option in
    l) levels=$OPTARG ;;
    a) archs=$OPTARG ;;
    k) kernels=$OPTARG ;;
    *) exit 2 ;;
  esac
done
shift $((OPTIND - 1))

# The report has a line for each case.
count() {
  grep -e "$1" "$report" | grep -c -e "${2:-.}" || true
}

status=0
for arch in $archs; do
  for level in $levels; do
    folder=$build/calibration/$arch
    report=$folder/$level.json
    mkdir -p "$folder"
    cmake -S "$source" -B "$folder" -G Ninja -DWAVECHECK_EMULATOR=OFF -DWAVECHECK_SELF_TESTS=OFF \
      "-DWAVECHECK_ARCHS=$arch" "-DWAVECHECK_KERNEL_OPTIONS=-$level" >"$folder/$level.log"
    # Unoptimised, HIP 5's headers keep instructions that newer targets lack. The rest is still worth running.
    rm -f "$folder"/share/wavecheck/kernels/*/*.co
    # shellcheck disable=SC2086 # a list of targets
    cmake --build "$folder" --target $kernels -- -k 0 >>"$folder/$level.log" 2>&1 ||
      sed -n "s|^FAILED: [^ ]*/\([^ ]*\) .*|$arch -$level: \1 does not compile|p" "$folder/$level.log"
    rm -f "$report"
    WAVECHECK_KERNEL_PATH=$folder/share/wavecheck/kernels "$build/bin/wavecheck-unit" --arch "$arch" \
      --device emulator --reporter json --out "$report" "${1:-[gpu]}" || true
    # A case that stopped for any reason but a wrong value has left some of its code unchecked.
    launched=$(count '"launches"')
    findings=$(count '"kind": "finding"' '"status": "failed"')
    unfinished=$(count '"kind": "\(refusal\|runtime-error\|crash\|timeout\|misuse\)"')
    unbuilt=$(count 'has not been built')
    echo "$arch -$level: $launched cases launched, $findings with a finding, $unfinished unfinished ($unbuilt unbuilt)"
    if [ "${launched:-0}" -eq 0 ] || [ "$findings" -gt 0 ] || [ "$unfinished" -gt "$unbuilt" ]; then
      echo "  see $report"
      status=1
    fi
  done
done
exit $status
