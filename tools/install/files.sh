# shellcheck shell=bash
# Puts the build into $prefix, with launchers if it needs the private GIMP.
# shellcheck disable=SC2154 # install.sh sets `build` and `cuda`

# shellcheck source=tools/install/prefix.sh
source tools/install/prefix.sh

# write_launcher NAME PROGRAM
write_launcher() {
  local launcher=$prefix/bin/$1
  rm -f "$launcher"
  printf '#!/bin/bash\nexec %q %q %q "$@"\n' "$prefix/lib/bipole/tools/in-root" "$private_root" "$2" >"$launcher"
  chmod +x "$launcher"
  record_installed "$launcher"
}

install_launchers() {
  local file users=$private_root/bipole-prefixes
  for file in tools/in-root tools/lib/host.sh; do
    install -D "$file" "$prefix/lib/bipole/$file"
    record_installed "$prefix/lib/bipole/$file"
  done
  mkdir -p "$prefix/bin"
  write_launcher bipole "$prefix/lib/bipole/bin/bipole"
  write_launcher bipole-gimp gimp
  write_launcher bipole-gimp-console gimp-console
  [[ ! -f $users ]] || grep -qxF -- "$prefix" "$users" || echo "$prefix" >>"$users"
}

# Otherwise Meson would find no nvcc, and build without CUDA.
check_nvcc_in_private_root() {
  local nvcc
  nvcc=$(command -v nvcc) || return 0
  run_quiet run_in_gimp_root nvcc --version ||
    fail "$nvcc does not run in the private GIMP, which has its own /usr. Install NVIDIA's toolkit in /usr/local/cuda \
and put its bin directory first on the PATH, or pass --no-cuda"
}

install_files() {
  local bindir=bin start=gimp installed
  if uses_private_root; then
    bindir=lib/bipole/bin start=$prefix/bin/bipole-gimp
    [[ $prefix/ == /usr/local/* || ! $prefix/ =~ ^/(usr/|etc/|/$) ]] ||
      fail "the private GIMP has its own $prefix; choose another --prefix"
    [[ $cuda == disabled ]] || check_nvcc_in_private_root
  fi

  echo "Building in $build..."
  run_quiet build_in "$build" --prefix "$prefix" --bindir "$bindir" -Dgimp=enabled -Dcuda="$cuda"
  remove_recorded
  run_quiet run_in_gimp_root meson install -C "$build" --no-rebuild
  mapfile -t installed < <(grep -v '^#' "$build/meson-logs/install-log.txt")
  record_installed "${installed[@]}"
  ! uses_private_root || install_launchers
  link_into_gimp
  announce_installation "$start"
}

# Only a root that install.sh made has the list of its users, and it goes when the last of them does.
remove_unused_root() {
  local users=$private_root/bipole-prefixes user
  [[ -f $users ]] || return 0
  while IFS= read -r user; do
    if [[ -f $user/lib/bipole/installed ]]; then
      echo "The private GIMP in $private_root stays, because $user uses it."
      return
    fi
  done <"$users"
  rm -rf --one-file-system -- "$private_root"
  [[ $private_root != */bipole/root ]] || rmdir --ignore-fail-on-non-empty -- "${private_root%/*}"
  echo "Removed the private GIMP in $private_root."
}
