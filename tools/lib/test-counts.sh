# shellcheck shell=bash
# Adds up test cases from several runners, for one closing line.

passed=0 failed=0 skipped=0

# add_test_counts STATUS CASES FAILED SKIPPED
# A runner that crashes, or runs nothing, counts as a failure though it may name no failed case.
add_test_counts() {
  passed=$((passed + $2 - $3 - $4)) failed=$((failed + $3)) skipped=$((skipped + $4))
  if (($3 == 0 && ($1 != 0 || $2 == 0))); then
    failed=$((failed + 1))
  fi
}

# count_matches PATTERN FILE
count_matches() {
  { grep -soiE -- "$1" "$2" || true; } | wc -l
}

# count_junit_results STATUS FILE
count_junit_results() {
  add_test_counts "$1" "$(count_matches '<testcase\b' "$2")" "$(count_matches '<(failure|error)\b' "$2")" \
    "$(count_matches '<skipped\b' "$2")"
}

# count_tap_results STATUS FILE
count_tap_results() {
  add_test_counts "$1" "$(count_matches '^(not )?ok\b' "$2")" "$(count_matches '^not ok\b' "$2")" \
    "$(count_matches '^ok\b.*# skip' "$2")"
}

# count_summary_line STATUS FILE: takes over the count with which another script's output ends.
count_summary_line() {
  local p=0 f=0 s=0
  if [[ $(tail -n 1 "$2") =~ ^([0-9]+)\ passed,\ ([0-9]+)\ failed,\ ([0-9]+)\ skipped$ ]]; then
    p=${BASH_REMATCH[1]} f=${BASH_REMATCH[2]} s=${BASH_REMATCH[3]}
  fi
  add_test_counts "$1" $((p + f + s)) "$f" "$s"
}

# run_check NAME COMMAND...: the command is one case.
run_check() {
  if "${@:2}"; then
    echo "ok: $1"
    add_test_counts 0 1 0 0
  else
    echo "FAILED: $1"
    add_test_counts 1 1 1 0
  fi
}

# Prints the closing line. Fails if anything did, or if nothing passed.
print_test_summary() {
  echo "$passed passed, $failed failed, $skipped skipped"
  ((failed == 0 && passed > 0))
}
