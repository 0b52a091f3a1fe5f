#!/usr/bin/env bash
# Provides the Action's executable.
#   find    takes the `binary` input, or else a release of these very sources, or else asks for a build
#   build   builds the Action's own checkout, unless the cache has restored that build
#   digest  prints the digest of the sources, which each release publishes
set -euo pipefail
sources=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

fail() { echo "::error title=gitops-lint::$1" && exit 2; }
output() { echo "$1=$2" >>"$GITHUB_OUTPUT"; }
# Unlike sha256sum, openssl is on the runners of all three systems.
sha256() { openssl dgst -sha256 -r | cut -c1-64; }

digest() (
  cd "$sources"
  find Cargo.toml Cargo.lock build.rs rules src -type f | LC_ALL=C sort |
    while IFS= read -r file; do echo "$file" && cat "$file"; done | sha256
)

# Succeeds once the executable is in place, from a release whose sources have the digest $1.
download() {
  local version archive=gitops-lint-$target.tar.gz
  [[ $ACTION_REPOSITORY && $target ]] || return 1
  version=$(sed -n 's/^version = "\(.*\)"/\1/p' "$sources/Cargo.toml")
  get() {
    curl --fail --silent --location --retry 3 --max-time 120 \
      "$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/v$version/$1"
  }
  [[ $(get sources.sha256) == "$1" ]] || return 1
  mkdir -p "$home/bin" && cd "$home/bin" && get "$archive" >release.tar.gz || return 1
  [[ $(sha256 <release.tar.gz) == "$(get "$archive.sha256" | cut -c1-64)" ]] ||
    fail "$archive does not match its checksum"
  tar -xzf release.tar.gz
}

if [[ $1 == digest ]]; then
  digest
  exit
fi

suffix=
case $RUNNER_OS-$RUNNER_ARCH in
  Linux-X64) target=x86_64-unknown-linux-gnu ;;
  Linux-ARM64) target=aarch64-unknown-linux-gnu ;;
  macOS-X64) target=x86_64-apple-darwin ;;
  macOS-ARM64) target=aarch64-apple-darwin ;;
  Windows-X64) target=x86_64-pc-windows-msvc suffix=.exe ;;
  Windows-*) target='' suffix=.exe ;;
  *) target= ;;
esac

if [[ ${INPUT_BINARY:-} && $1 == find ]]; then
  [[ $INPUT_BINARY != *[$'\r\n']* ]] || fail "The binary input must be one line"
  command -v -- "$INPUT_BINARY" >/dev/null || fail "The binary input names no executable"
  output binary "$INPUT_BINARY"
  exit
fi

digest=$(digest)
home=${RUNNER_TEMP//\\//}/gitops-lint-$digest
binary=$home/bin/gitops-lint$suffix

if [[ $1 == find ]]; then
  output binary "$binary"
  # A build runs only on the system image that made it, or a later one.
  download "$digest" || output cache-key "gitops-lint-${ImageOS:-$RUNNER_OS}-$RUNNER_ARCH-$digest"
elif [[ ! -x $binary ]]; then
  command -v cargo >/dev/null ||
    fail "No release matches this revision and cargo is missing. Install Rust, or set the binary input."
  # From here, so that the checked repository's Rust settings play no part.
  cd "$sources"
  cargo install --locked --path . --root "$home"
  output built true
fi
