# Sourced by the other scripts: goes to the project's root and puts the installed tools on PATH.
# shellcheck shell=bash

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Shared by every clone, so that tools are installed once.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/loadline
for tools in shellcheck node cargo tools toolchain; do
  PATH="$cache/$tools/bin:$PATH"
done

# ruff and mypy. They stay off PATH, since a Python of their own lies beside them.
# shellcheck disable=SC2034
python_lint=$cache/python-lint/bin

has() { command -v "$1" >/dev/null; }

step() { printf '\n== %s (at %d:%02d)\n' "$*" $((SECONDS / 60)) $((SECONDS % 60)) >&2; }

fail() {
  printf '%s\n' "$*" >&2
  exit 1
}

# Runs Trunk for a release. The page takes only a worker that has its own build id.
trunk_release() {
  LOADLINE_BUILD_ID=$(find src assets Cargo.lock -type f | LC_ALL=C sort | tr '\n' '\0' | xargs -0 cat | cksum | tr ' ' -) \
    NO_COLOR=true trunk --skip-version-check "$@" --release --locked
}

# Installs Debian packages, or fails where it may not.
apt_install() {
  local as_root=()
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  has apt-get || return 1
  step "Installing $*"
  "${as_root[@]}" apt-get update -q &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -q -y --no-install-recommends "$@"
}
