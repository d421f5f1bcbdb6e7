#!/bin/sh
# Usage: end_to_end.sh PROGRAM [FAILING_NEW_LIBRARY]
# Runs every variant of one lesson's program from outside, and checks exit codes and output.
# With the library, which needs Linux and no sanitizer, it also takes threads and memory away.
# EMULATOR, if set, is the command that runs a program built for another system.
set -u

program=$1
failing_new=${2:-}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
out=$scratch/out

fail() {
  echo "FAILED: $*"
  cat "$out"
  exit 1
}

# expect EXIT_CODE TEXT COMMAND...
expect() {
  code=$1 text=$2
  shift 2
  "$@" >"$out" 2>&1
  found=$?
  [ "$found" -eq "$code" ] || fail "$*: exit code $found, not $code"
  grep -qF -e "$text" "$out" || fail "$*: did not print: $text"
}

# shellcheck disable=SC2086 # The emulator's command may be several words.
lesson() { ${EMULATOR:-} "$program" "$@"; }
run() { lesson --variant "$variant" --workers 3 "$@"; }

# shellcheck disable=SC3045 # dash and bash both have ulimit -s and -v.
run_in_kib() (
  ulimit -s 8192
  ulimit -v "$1"
  shift
  run "$@"
)

check_correct_runs() {
  expect 0 '"results_ok": true, "threads_ok": true' run --items 2k --work 0 --json
  expect 0 'each job once' run --items 0
  expect 0 'item 1, threads alive' run --items 1 --queue 1 --verbose
  expect 0 '"context_switches": ' run --items 2 --work 20ms --uneven --json
  ! grep -q '"seconds": 0\.0[0-3]' "$out" || fail "$variant: the last job was not twice as long"
  expect 1 'the job of item 7 threw' run --items 20 --fail-at 7
  grep -q 'FAIL  results  *item 7 ' "$out" || fail "$variant: the first bad item is not named"

  echo stale >"$scratch/results"
  expect 0 'at once' run --items 30 --timeline --results "$scratch/results" --trace "$scratch/trace"
  sort -k2n "$scratch/results" >"$scratch/sorted"
  seq 30 | sed 's/^/hello: /' | cmp -s - "$scratch/sorted" || fail "$variant: wrong results file"
  [ "$(grep -c '"cat": "job"' "$scratch/trace")" -eq 30 ] || fail "$variant: wrong trace"
}

# expect_log LINE...: those are the first words of the log's lines, the report's details aside.
expect_log() {
  [ "$(sed -n 's/^\([^ ]\{1,\}\).*/\1/p' "$out" | tr '\n' ' ')" = "$* " ] || fail "not: $*"
  echo old >"$out"
}

# A file that the shell opened is written on from where it stands, under any of its names.
check_open_files() {
  small() { lesson --items 1 --work 0 --json "$@"; }
  echo old >"$out"
  for name in /dev/stdout /dev/fd/1 "$out"; do
    small --results "$name" >>"$out"
    expect_log old '{"lesson":' hello:
  done
  small --results /dev/stdout >"$out"
  expect_log '{"lesson":' hello:
  small --results /dev/stdout | cat >>"$out"
  expect_log old '{"lesson":' hello:
  small --results /dev/stderr 2>>"$out" >/dev/null
  expect_log old hello:
  small --results /dev/fd/7 --trace /dev/fd/8 7>>"$out" 8>&7 >/dev/null
  expect_log old hello: '{"otherData":' '{"ph":' '{"ph":' '{"ph":' ']}'
  expect 2 'both name' small --results "$scratch/both" --trace "$scratch/./both"
}

check_without_threads() {
  # 50 MiB of address space holds only a few stacks of 8 MiB.
  expect 3 'could not start a thread' run_in_kib 50000 --items 100 --workers 50 --work 200ms
}

# Fails each allocation in turn: that one alone, and then every one from there on.
check_without_memory() {
  expect 3 'out of memory' run_in_kib 50000 --items 20M
  for run_length in 0 1000000; do
    k=0
    while k=$((k + 1)); do
      FAIL_NEW_FROM=$k FAIL_NEW_TO=$((k + run_length)) LD_PRELOAD=$scratch/failing_new.so \
        "$program" --variant "$variant" --workers 2 --items 3 --work 0 --json >"$out" 2>&1
      found=$?
      grep -qF '[operator new fails]' "$out" || break
      { [ "$found" -eq 3 ] && grep -q 'out of memory' "$out"; } ||
        fail "$variant: exit code $found when allocation $k fails"
    done
    [ "$k" -gt 1 ] || fail "$variant: no allocation was made to fail"
  done
}

expect 2 "unknown flag '--nonsense'" lesson --nonsense
[ "$(wc -l <"$out")" -eq 1 ] || fail "a refusal is not one line"
expect 2 'cannot write it' lesson --results "$scratch/no/such/folder"
case $program in
  *.exe) echo "skipped: /dev/stdout, which Windows does not have" ;;
  *) check_open_files ;;
esac
if [ -z "${EMULATOR:-}" ] && cpus=$(taskset -cp $$ 2>/dev/null); then
  case $program in */01-*) workers=2 ;; *) workers=1 ;; esac
  expect 0 "\"workers\": $workers," taskset -c "${cpus##*[ ,-]}" "$program" --items 0 --json
fi
expect 0 'Variants:' lesson --help
variants=$(awk '/^\r?$/ { on = 0 } on { print $1 } /^Variants:/ { on = 1 }' "$out")
[ -n "$variants" ] || fail "--help lists no variant"

# LD_PRELOAD splits its value at spaces, which the build folder's path may have.
[ -z "$failing_new" ] || ln -s "$failing_new" "$scratch/failing_new.so"

for variant in $variants; do
  case $variant in
    racy-append) expect 1 'lost)' run --items 200 --work 200ms && continue ;;
    no-wait) expect 1 'has no result' run --items 3 --work 1s && continue ;;
  esac
  check_correct_runs
  [ "$variant" = serial ] || expect 1 'over the bound of 1' run --items 20 --bound 1
  case $variant in
    indexed | locked-append | detached | waiters)
      expect 3 'ceiling of 5 threads' run --items 100 --workers 50 --work 200ms --ceiling 5
      ;;
  esac
  if [ -n "$failing_new" ]; then
    [ "$variant" = serial ] || check_without_threads
    check_without_memory
  fi
  echo "ok: $variant"
done
