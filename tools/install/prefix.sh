# shellcheck shell=bash
# What install.sh and the tarball's installer share. Every file and link is listed in $prefix/lib/bipole/installed.
# shellcheck disable=SC2034,SC2154 # the installers set `caller_directory`, and read the options

# read_options ARGUMENT...: sets `prefix`, `uninstall` and `other_options`.
read_options() {
  prefix=$HOME/.local uninstall=false other_options=()
  while (($#)); do
    case $1 in
      --uninstall) uninstall=true ;;
      --prefix=?*) prefix=${1#*=} ;;
      --prefix)
        [[ -n ${2:-} ]] || fail "--prefix needs a folder" 2
        prefix=$2
        shift
        ;;
      -h | --help) print_usage install.sh && exit ;;
      *) other_options+=("$1") ;;
    esac
    shift
  done
  prefix=$(cd "$caller_directory" && realpath -ms -- "${prefix/#\~\//$HOME/}")
}

reject_option() {
  fail "unknown option '$1'; see --help" 2
}

check_prefix() {
  [[ $prefix != *[:\"\\$'\n']* ]] || fail "the prefix cannot hold :, \", \\ or a line break" 2
  local nearest=$prefix
  until [[ -e $nearest ]]; do
    nearest=$(dirname "$nearest")
  done
  [[ -d $nearest && -w $nearest ]] || fail "cannot write in $nearest; choose another --prefix"
}

record_installed() {
  printf '%s\n' "$@" >>"$prefix/lib/bipole/installed"
}

# get_profile SERIES: prints the directory of that GIMP's user settings.
get_profile() {
  cd && realpath -ms -- "${GIMP3_DIRECTORY:-${XDG_CONFIG_HOME:-.config}/GIMP/$1}"
}

# is_plug_in_copy DIRECTORY
# A new series of GIMP copies the old profile through its links, which turns the link to the plug-in into a directory.
is_plug_in_copy() {
  [[ -d $1 && ! -L $1 && $(ls -A "$1") == bipole ]] && grep -qsF libbipole.so "$1/bipole"
}

# Removes this prefix's plug-in from every GIMP profile, and lists those in `previous_profiles`. The plug-in's run
# path names its prefix, which the tarball's installer pads with slashes.
remove_from_profiles() {
  local profile plug_in
  previous_profiles=()
  for profile in "$(GIMP3_DIRECTORY='' get_profile '')"/3.* ${GIMP3_DIRECTORY:+"$(get_profile '')"}; do
    plug_in=$profile/plug-ins/bipole
    if { [[ -L $plug_in ]] || is_plug_in_copy "$plug_in"; } &&
      LC_ALL=C grep -qszP "(^|:)\Q$prefix\E/+lib/bipole(:|$)" "$plug_in/bipole"; then
      rm -r -- "$plug_in"
      previous_profiles+=("$profile")
    fi
  done
}

# A link that another installation has since taken over stays.
remove_recorded() {
  local list=$prefix/lib/bipole/installed path directories=()
  remove_from_profiles
  [[ -f $list ]] || return 0
  while IFS= read -r path; do
    if [[ -L $path ]]; then
      [[ $(readlink "$path") != "$prefix"/lib/bipole/* ]] || rm -- "$path"
    elif [[ $path == "$prefix"/* && -d $path ]]; then
      directories+=("$path")
    elif [[ $path == "$prefix"/* ]]; then
      rm -f -- "$path"
    fi
  done <"$list"
  rm "$list"
  find "$prefix/lib/bipole" -type d -empty -delete
  for path in "${directories[@]}"; do
    [[ ! -d $path ]] || rmdir --ignore-fail-on-non-empty -- "$path"
  done
}

# Runs Python in the user's own GIMP, and shows what it prints. GIMP is verbose, so its own output is shown only
# on failure.
run_gimp_script() {
  run_quiet print_from_gimp "$1" 3>&1
}

print_from_gimp() {
  run_in_gimp_root gimp-console --system-gimprc "$PWD/tools/install/gimprc" --no-fonts --no-data \
    --batch-interpreter python-fu-eval --batch "$1" --quit >&3
}

# Such as 3.0. It fails without GIMP 3.
get_gimp_series() {
  run_in_gimp_root gimp-console --version 2>/dev/null | grep -oP '(?<![\d.])3\.\d+(?=\.\d)'
}

# link_into DIRECTORY TARGET
link_into() {
  local link=$1/${2##*/}
  ! is_plug_in_copy "$link" || rm -r -- "$link"
  [[ -L $link || ! -e $link ]] || fail "$link is in the way; move it and try again"
  mkdir -p "$1"
  ln -sfn "$2" "$link"
  record_installed "$link"
}

link_into_gimp() {
  local series profile
  series=$(get_gimp_series) || fail "gimp-console does not start, or is not GIMP 3"
  profile=$(get_profile "$series")
  # GIMP must make the profile itself, or it would not carry over the settings of an older version.
  [[ -d $profile ]] || run_gimp_script pass >/dev/null
  for profile in "$profile" "${previous_profiles[@]}"; do
    link_into "$profile/plug-ins" "$prefix/lib/bipole/plug-ins/bipole"
  done
  link_into "${XDG_DATA_HOME:-$HOME/.local/share}/gegl-0.4/plug-ins" "$prefix/lib/bipole/gegl/bipole-operations.so"
}

# announce_installation COMMAND_THAT_STARTS_GIMP
announce_installation() {
  echo "Installed. Start GIMP with $1, and look under Filters > Bipole. The command is $prefix/bin/bipole."
  [[ :$PATH: == *":$prefix/bin:"* ]] || echo "$prefix/bin is not on your PATH."
}

uninstall_files() {
  if [[ -f $prefix/lib/bipole/installed ]]; then
    remove_recorded
    echo "Removed Bipole from $prefix. Your GIMP settings and the system's packages stay."
  else
    remove_from_profiles
    echo "Bipole is not installed in $prefix."
  fi
}
