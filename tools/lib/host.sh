# shellcheck shell=bash
# What a program in another root needs from the host.

# The top directories that hold the user's files, devices and sockets: all but the system's programs and settings.
list_host_directories() {
  local directory
  for directory in /*/; do
    case ${directory%/} in
      /bin | /sbin | /lib | /lib32 | /lib64 | /libx32 | /usr | /etc) ;;
      *) echo "${directory%/}" ;;
    esac
  done
}

# NVIDIA's libraries must be the host's, because they have to match its kernel module.
list_nvidia_libraries() {
  /sbin/ldconfig -p | awk '/^\t(libcuda|libcufft|libnvidia-)[^ ]*\.so\.[^ ]* \([^)]*64/ && !seen[$1]++ { print $NF }'
}
