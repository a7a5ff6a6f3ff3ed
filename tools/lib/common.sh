# shellcheck shell=bash
# Shared by the scripts that build or test. They run in the top directory of the checkout.

# shellcheck source=tools/lib/test-counts.sh
source tools/lib/test-counts.sh

private_root=$(realpath -ms -- "${BIPOLE_ROOT:-${XDG_DATA_HOME:-$HOME/.local/share}/bipole/root}")

fail() {
  echo "${0##*/}: $1" >&2
  exit "${2:-1}"
}

# print_usage SCRIPT: the comment at its top.
print_usage() {
  sed -n '2,/^[^#]/s/^# \?//p' "$1"
}

system_has_gimp() {
  pkg-config --exists gimp-3.0 2>/dev/null
}

uses_private_root() {
  [[ -n ${BIPOLE_ROOT:-} ]] || ! system_has_gimp
}

# Runs a command where GIMP 3 and the build tools are: on the system, or in the private root.
run_in_gimp_root() {
  if uses_private_root; then
    tools/in-root "$private_root" "$@"
  else
    PATH=$PATH:/usr/local/cuda/bin "$@"
  fi
}

# Prints the host's gcc if it is newer than the private root's and runs in there, as one in /usr/local does.
find_newer_host_gcc() {
  local gcc version
  uses_private_root && gcc=$(command -v gcc) && version=$(run_in_gimp_root "$gcc" -dumpversion 2>/dev/null) || return 0
  ((${version%%.*} <= $(run_in_gimp_root gcc -dumpversion))) || echo "$gcc"
}

# configure_in DIRECTORY [MESON_OPTION]...
configure_in() {
  local c_compiler=${CC:-$(find_newer_host_gcc)} host_compiler
  host_compiler=$(run_in_gimp_root tools/find-nvcc-host-compiler) &&
    run_in_gimp_root env ${c_compiler:+"CC=$c_compiler"} \
      meson setup --reconfigure ${host_compiler:+"-Dcuda_ccbindir=$host_compiler"} "$@"
}

# build_in DIRECTORY [MESON_OPTION]...
build_in() {
  configure_in "$@" && run_in_gimp_root meson compile -C "$1"
}

# run_quiet COMMAND...: shows the output only if the command fails.
run_quiet() {
  local output
  output=$("$@" 2>&1) || { echo "$output" >&2 && return 1; }
}

# test_build DIRECTORY [PYTEST_ARGUMENT]...: runs and counts the C tests and the Python tests.
test_build() {
  local logs=$1/meson-logs status=0
  rm -f "$logs/testlog.junit.xml" "$logs/pytest.xml"
  run_in_gimp_root meson test -C "$1" --no-rebuild --print-errorlogs || status=$?
  count_junit_results "$status" "$logs/testlog.junit.xml"

  status=0
  BIPOLE_BUILD=$1 run_in_gimp_root python3 -m pytest -q --junitxml "$logs/pytest.xml" "${@:2}" || status=$?
  count_junit_results "$status" "$logs/pytest.xml"
}
