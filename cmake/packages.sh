# Sourced by the scripts that need Debian packages.

# Installs those of the named packages that are missing. Where it cannot, it names them and fails.
install_packages() {
  local package missing=() as_root=()
  for package in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
      missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  if command -v apt-get >/dev/null && command -v "${as_root[0]:-apt-get}" >/dev/null; then
    echo "Installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq &&
      "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null && return 0
  fi
  echo "Cannot install these Debian packages; install them or their equivalents: ${missing[*]}" >&2
  return 1
}

# How many compilers to run at once: one a core, and at most one for each 2 GB of memory.
parallel_jobs() {
  local cores memory
  cores=$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
  memory=$(awk '/^MemTotal/ { print int($2 / 2e6) }' /proc/meminfo 2>/dev/null || echo "$cores")
  echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$((memory < 1 ? 1 : memory < cores ? memory : cores))}"
}
