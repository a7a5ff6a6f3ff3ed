#!/bin/bash
# ./install.sh [--demo] [--test] [--no-cuda] [--prefix DIR]
# ./install.sh --uninstall [--prefix DIR]
#
# Installs what is missing, builds Bipole and installs it for this user. Where the system offers no GIMP 3, it
# sets up a private one, which bipole-gimp and bipole-gimp-console start.
#   --demo         then segment a photograph through gimp-console
#   --test         then run every test
#   --no-cuda      build for the CPU alone, even if nvcc is installed
#   --prefix DIR   install into DIR/bin, DIR/lib and DIR/share (~/.local)
#   --uninstall    remove all that was installed there, and the links in GIMP's and GEGL's directories
#
#   BIPOLE_BUILD   the build directory (build)
#   BIPOLE_ROOT    the directory of the private GIMP (~/.local/share/bipole/root); setting it asks for one
set -euo pipefail
caller_directory=$PWD
cd "$(dirname "$(readlink -f "$0")")"
source tools/install/packages.sh
source tools/install/files.sh

build=${BIPOLE_BUILD:-build}
demo=false test=false cuda=auto
purposes=(build)

read_options "$@"
for option in "${other_options[@]}"; do
  case $option in
    --demo) demo=true purposes+=(demo) ;;
    --test) test=true purposes+=(demo test) ;;
    --no-cuda) cuda=disabled ;;
    *) reject_option "$option" ;;
  esac
done

if $uninstall; then
  ((${#other_options[@]} == 0)) || fail "--uninstall goes with no option but --prefix" 2
  uninstall_files
  remove_unused_root
  exit
fi

check_prefix
echo "Bipole goes into $prefix, with links in your GIMP and GEGL folders."
provide_packages "${purposes[@]}"
install_files
"$prefix/bin/bipole" check

if $demo; then
  echo "Segmenting a photograph through gimp-console..."
  BIPOLE_DEMO=$(realpath "$build")/demo run_gimp_script "$(<tools/install/demo.py)"
fi
if $test; then
  test_build "$build"
  print_test_summary
fi
