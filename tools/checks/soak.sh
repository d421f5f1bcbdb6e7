#!/bin/sh
# Usage: soak.sh BUILD_DIR
# The mechanisms' tests again, for much longer: SCHEDULES schedules of every scenario, from
# FIRST_SEED on, and TASKS tasks through each pool on native threads.
set -eu

: "${SCHEDULES:=2100}" "${FIRST_SEED:=1000}" "${TASKS:=10000000}"
export SCHEDULES FIRST_SEED TASKS
logs=$1/soak
rm -rf "$logs"
mkdir -p "$logs"

# shellcheck disable=SC2016 # The inner shell expands these.
run_one='
  log=$1/$(basename "$2").log
  if timeout 3600 "$2" >"$log" 2>&1; then
    echo "ok      $(basename "$2")"
    grep -o "tasks run.*" "$log" | sed "s/^/          /"
  else
    cat "$log"
    echo "FAILED  $(basename "$2")"
    exit 1
  fi'

# The scheduler's own tests are left out: they plant their bugs on purpose.
printf '%s\0' "$1"/tests/*-random_use_native "$1"/tests/[0-9]*_schedules \
  "$1"/tests/common-channel_schedules "$1"/tests/common-wait_group_schedules \
  "$1"/tests/common-tuned_wait_schedules "$1"/tests/common-detach_schedules |
  xargs -0 -n 1 -P "${JOBS:-$(getconf _NPROCESSORS_ONLN)}" sh -c "$run_one" sh "$logs"

awk '/schedules explored:/ { total += $NF } END { print total, "schedules in all, and no failure" }' \
  "$logs"/*.log
