#!/usr/bin/env bash
# Installs the `gtp` of the action's own commit. See docs/gate.md.
#
#   install.sh download   takes it from that commit's release, or else sets the output `cache-key`
#   install.sh build      compiles it
set -euo pipefail
# shellcheck source=action/common.sh
. "$(dirname "$0")/common.sh"
# From here, cargo reads no settings of the repository that the job may have checked out.
cd "$(dirname "$0")/.."

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi
}

target() {
  local cpu
  cpu=$(uname -m)
  [ "$cpu" != arm64 ] || cpu=aarch64
  case $(uname -s) in
    Linux) echo "$cpu-unknown-linux-gnu" ;;
    Darwin) echo "$cpu-apple-darwin" ;;
    *) t "This action needs a Linux or macOS runner." "このアクションには Linux か macOS のランナーが必要です。" >&2 && return 1 ;;
  esac
}

commit_of() {
  request application/vnd.github.sha "repos/$ACTION_REPOSITORY/commits/$1"
}

# find_release TAG. A later commit still has the version of the last release, but not its code.
find_release() {
  local tagged
  [ -n "${ACTION_REPOSITORY:-}" ] && [ -n "${ACTION_REF:-}" ] || return 1
  api "repos/$ACTION_REPOSITORY/releases/tags/$1" --output "$work/release" || return 1
  [ "$ACTION_REF" != "$1" ] || return 0
  tagged=$(commit_of "tags/$1") && [ "$tagged" = "$(commit_of "$ACTION_REF")" ]
}

asset_id() {
  jq -e --arg name "$1" '.assets[] | select(.name == $name) | .id' "$work/release"
}

fetch() {
  local id
  id=$(asset_id "$1") &&
    request application/octet-stream "repos/$ACTION_REPOSITORY/releases/assets/$id" --output "$work/$1" && return
  t "$1 could not be downloaded from the release." "リリースから $1 をダウンロードできません。" >&2
  return 1
}

download() {
  local version target archive expected actual sources
  version=$(sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml)
  target=$(target)
  archive=gtp-$version-$target.tar.gz
  echo "$work/bin" >>"${GITHUB_PATH:?}"

  if find_release "v$version" && [ -n "$(asset_id "$archive")" ]; then
    fetch SHA256SUMS
    fetch "$archive"
    expected=$(awk -v name="$archive" '$2 == name || $2 == "*" name { print $1 }' "$work/SHA256SUMS")
    actual=$(sha256 <"$work/$archive")
    if [ "$expected" != "${actual%% *}" ]; then
      t "$archive does not match the release's SHA256SUMS, so it is not used." \
        "$archive はリリースの SHA256SUMS と一致しないため、使用しません。" >&2
      return 1
    fi
    tar -xzf "$work/$archive" -C "$work/bin" gtp
    # It may need a newer C library than this runner has.
    "$work/bin/gtp" --version && return
    rm "$work/bin/gtp"
  fi

  t "No release of this commit has a $archive that runs here. A build from the source is used." \
    "このコミットのリリースには、ここで動く $archive がありません。ソースからのビルドを使います。"
  sources=$(find Cargo.toml Cargo.lock crates -type f | LC_ALL=C sort | tr '\n' '\0' | xargs -0 cat | sha256)
  output cache-key "gtp-$target-${ImageOS:-self-hosted}-${sources%% *}"
}

build() {
  cargo build --release --locked --package gtp-cli --target-dir "$work/target"
  cp "$work/target/release/gtp" "$work/bin/gtp"
}

case ${1:-} in
  download) download ;;
  build) build ;;
  *) t "Give 'download' or 'build'." "'download' か 'build' を指定してください。" >&2 && exit 2 ;;
esac
