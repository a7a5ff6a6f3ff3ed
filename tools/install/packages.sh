# shellcheck shell=bash
# Gets the packages of packages.txt: from the system if it offers GIMP 3, or else into a private Debian root.

# shellcheck source=tools/lib/common.sh
source tools/lib/common.sh

readonly APT_INSTALL=(env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends)

get_distribution() {
  # shellcheck source=/dev/null
  case " $(source /etc/os-release && echo "$ID ${ID_LIKE:-}") " in
    *" debian "* | *" ubuntu "*) echo debian ;;
    *" fedora "*) echo fedora ;;
    *" arch "*) echo arch ;;
    *) echo other ;;
  esac
}

# list_packages DISTRIBUTION PURPOSE...
list_packages() {
  awk -v distribution="$1" -v purposes=" ${*:2} " '
    BEGIN { column = distribution == "fedora" ? 3 : distribution == "arch" ? 4 : 2 }
    index(purposes, " " $1 " ") && $column != "-" { print $column }' tools/install/packages.txt
}

# find_missing TEST PACKAGE...: sets `missing` to the packages that fail the test.
find_missing() {
  local package
  missing=()
  for package in "${@:2}"; do
    "$1" "$package" &>/dev/null || missing+=("$package")
  done
}

# shellcheck disable=SC2016 # the format is dpkg's
debian_has() { [[ $(dpkg-query "${@:2}" --show --showformat '${db:Status-Status}' "$1") == installed* ]]; }
root_has() { debian_has "$1" --admindir "$private_root/var/lib/dpkg"; }
fedora_has() { rpm --query --whatprovides "$1"; }
arch_has() { pacman --deptest "$1"; }

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    fail "there is no sudo. Run this as root, then try again: $*"
  fi
}

# It fails if any one source is unreachable, which need not be the one that matters.
update_package_lists() {
  run_quiet as_root apt-get update || true
}

install_on_debian() {
  find_missing debian_has "$@"
  ((${#missing[@]})) || return 0
  echo "These packages will be installed on the system: ${missing[*]}"
  update_package_lists
  run_quiet as_root "${APT_INSTALL[@]}" "${missing[@]}"
}

# name_packages DISTRIBUTION INSTALLER PACKAGE...
name_packages() {
  find_missing "$1_has" "${@:3}"
  ((${#missing[@]} == 0)) || fail "packages are missing. Run this, then try again: sudo $2 ${missing[*]}"
}

debian_offers_gimp() {
  if ! apt-cache show gimp &>/dev/null; then
    echo "Fetching the system's package lists, to see whether it offers GIMP 3."
    update_package_lists
  fi
  apt-cache show libgimp-3.0-dev &>/dev/null
}

# As a stream through tar, so that the files belong to the user, who can then remove them.
create_private_root() {
  local IFS=, unfinished=$private_root.part
  rm -rf "$unfinished"
  mkdir -p "$unfinished/dev"
  mmdebstrap --variant=apt --include="$*" trixie - | tar -C "$unfinished" --extract --exclude './dev/*' || return
  touch "$unfinished"/{etc/hosts,etc/machine-id,bipole-prefixes}
  mv --no-target-directory "$unfinished" "$private_root"
}

# Runs a command as the root's own administrator.
administer_private_root() {
  local become_root=()
  ((EUID == 0)) || become_root=(--unshare-user --uid 0 --gid 0)
  bwrap "${become_root[@]}" --bind "$private_root" / --dev /dev --proc /proc --tmpfs /tmp --chdir / \
    --ro-bind /etc/resolv.conf /etc/resolv.conf --ro-bind /etc/hosts /etc/hosts \
    --setenv PATH /usr/sbin:/usr/bin --setenv LC_ALL C.UTF-8 --unsetenv TMPDIR "$@" -o APT::Sandbox::User=root
}

install_in_private_root() {
  [[ $(get_distribution) == debian ]] || fail "a private GIMP is set up on Debian and its derivatives only"
  if [[ ! -d $private_root/usr ]]; then
    local tools=(bubblewrap mmdebstrap debian-archive-keyring)
    ((EUID == 0)) || tools+=(uidmap)
    echo "A private GIMP 3 (Debian 13, about 2.5 GB) will be set up in $private_root, with: $*"
    install_on_debian "${tools[@]}"
    echo "Setting it up, which takes a few minutes..."
    run_quiet create_private_root "$@"
  fi

  install_on_debian bubblewrap
  find_missing root_has "$@"
  ((${#missing[@]})) || return 0
  echo "These packages will be installed in $private_root: ${missing[*]}"
  run_quiet administer_private_root apt-get update
  if ((EUID == 0)); then
    run_quiet administer_private_root "${APT_INSTALL[@]}" "${missing[@]}"
  else
    # The user is the only one in there, so packages that give files to others must be left to think that they did.
    run_quiet administer_private_root "${APT_INSTALL[@]}" fakeroot
    run_quiet administer_private_root env FAKEROOTDONTTRYCHOWN=1 fakeroot "${APT_INSTALL[@]}" "${missing[@]}"
  fi
}

# provide_packages PURPOSE...
provide_packages() {
  local system packages
  system=$(get_distribution)
  [[ -z ${BIPOLE_ROOT:-} ]] || system=private
  if [[ $system == debian ]] && ! system_has_gimp && { [[ -d $private_root/usr ]] || ! debian_offers_gimp; }; then
    system=private
  fi

  mapfile -t packages < <(list_packages "$system" "$@")
  case $system in
    private) install_in_private_root "${packages[@]}" ;;
    debian) install_on_debian "${packages[@]}" ;;
    fedora) name_packages fedora "dnf install" "${packages[@]}" ;;
    arch) name_packages arch "pacman -S --needed" "${packages[@]}" ;;
    other) system_has_gimp || fail "install your system's equivalents of these Debian packages: ${packages[*]}" ;;
  esac
}
