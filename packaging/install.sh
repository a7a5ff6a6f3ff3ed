#!/bin/bash
# ./install.sh [--uninstall] [--prefix DIR]
#
# Installs this ready-built Bipole for this user, and links it into the system's GIMP 3.
#   --prefix DIR   install into DIR/bin, DIR/lib and DIR/share (~/.local)
#   --uninstall    remove all that was installed there, and the links in GIMP's and GEGL's folders
set -euo pipefail
caller_directory=$PWD
cd "$(dirname "$(readlink -f "$0")")"
source tools/lib/common.sh
source tools/install/prefix.sh

uses_private_root() { false; }

check_libraries() {
  local missing
  missing=$(LC_ALL=C LD_LIBRARY_PATH=files/lib/bipole xargs -d '\n' ldd <essentials 2>&1 |
    sed -n '/not found/s/^\s*/  /p' | sort -u)
  [[ -z $missing ]] || fail "libraries are missing:"$'\n'"$missing"$'\n'"On Debian 13, run: $(<dependencies)"
}

# The programs hold the prefix that they were built for. Padded with slashes to the same length, the real one takes
# its place without moving a byte. Prints the sed script for that.
relocation() {
  local LC_ALL=C built padded=$prefix
  built=$(<built-prefix)
  ((${#prefix} <= ${#built})) || fail "the prefix may have ${#built} bytes at most" 2
  while ((${#padded} < ${#built})); do
    padded+=/
  done
  echo "s:$built:${padded//&/\\&}:g"
}

# make_folder FOLDER: adds those that it makes to `new_folders`, the innermost first.
make_folder() {
  [[ ! -d $1 ]] || return 0
  make_folder "$(dirname "$1")"
  mkdir "$1"
  new_folders=("$1" "${new_folders[@]}")
}

# copy_files SED_SCRIPT
copy_files() {
  local file new_folders=()
  make_folder "$prefix/lib/bipole"
  while IFS= read -r file; do
    make_folder "$(dirname "$prefix/$file")"
    record_installed "$prefix/$file"
    rm -f -- "$prefix/$file"
    LC_ALL=C sed "$1" "files/$file" >"$prefix/$file"
    chmod --reference "files/$file" "$prefix/$file"
  done < <(find files -type f -printf '%P\n')
  record_installed "${new_folders[@]}"
}

read_options "$@"
((${#other_options[@]} == 0)) || reject_option "${other_options[0]}"
if $uninstall; then
  uninstall_files
  exit
fi

check_prefix
script=$(relocation)
check_libraries
remove_recorded
copy_files "$script"
if get_gimp_series >/dev/null; then
  link_into_gimp
  announce_installation gimp
else
  echo "Installed $prefix/bin/bipole. There is no gimp-console of GIMP 3 on the PATH, so the plug-in is not linked."
  echo "Install GIMP 3 and run this again, or see $prefix/share/doc/bipole/docs/installing.md."
fi
"$prefix/bin/bipole" check
