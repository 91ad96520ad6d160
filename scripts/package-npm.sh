#!/usr/bin/env bash
# Packs the built binary as this platform's npm package in the folder $1, with the package `motionbox` that runs it.
# It prints the paths of both, the platform's first.
set -euo pipefail
mkdir -p "$1"
out=$(cd "$1" && pwd)
cd "$(dirname "$0")/.."
binary=${MOTIONBOX_BIN:-target/release/motionbox}
version=$("$binary" --version | cut -d ' ' -f 2)
os=$(uname -s | tr '[:upper:]' '[:lower:]')
cpu=$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/')

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir "$stage/platform" "$stage/main"
cp "$binary" LICENSE "$stage/platform"
cp npm/motionbox.js README.md CHANGELOG.md LICENSE "$stage/main"

jq -n --arg version "$version" --arg os "$os" --arg cpu "$cpu" '{
  name: "motionbox-\($os)-\($cpu)", $version, license: "Apache-2.0", description: "The motionbox binary for \($os) on \($cpu)",
  os: [$os], cpu: [$cpu], preferUnplugged: true
} + if $os == "linux" then {libc: ["glibc"]} else {} end' >"$stage/platform/package.json"

jq -n --arg version "$version" '{
  name: "motionbox", $version, license: "Apache-2.0", description: "An MCP server with which coding agents make videos from HTML",
  type: "module", bin: {motionbox: "motionbox.js"}, engines: {node: ">=18"},
  optionalDependencies: ([{"motionbox-\("darwin", "linux")-\("arm64", "x64")": $version}] | add)
}' >"$stage/main/package.json"

for package in platform main; do
  echo "$out/$(cd "$stage/$package" && npm pack --silent --pack-destination "$out")"
done
