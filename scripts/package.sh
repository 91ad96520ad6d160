#!/usr/bin/env bash
# Packs the built binary into a ZIP in the folder $1, with its checksum beside it, and prints the ZIP's path.
set -euo pipefail
mkdir -p "$1"
out=$(cd "$1" && pwd)
cd "$(dirname "$0")/.."
binary=${MOTIONBOX_BIN:-target/release/motionbox}
version=$("$binary" --version | cut -d ' ' -f 2)
target=$(uname -s | tr '[:upper:]' '[:lower:]')-$(uname -m)
name=motionbox-$version-$target

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
top=$stage/$name
mkdir -p "$top/clients"
cp -R "$binary" skills docs README.md CHANGELOG.md LICENSE "$top"

sha256() { if command -v sha256sum >/dev/null; then sha256sum "$@"; else shasum -a 256 "$@"; fi; }

# The data folder is elsewhere, so that a new release can take this folder's place.
own=$(cd "$top" && pwd -P)
for file in claude.json codex.toml opencode.json cursor.json; do
  snippet=$(env -i HOME="$stage" "$top/motionbox" connect "${file%.*}" --print --data-dir /PATH/TO/DATA)
  echo "${snippet//"$own"//PATH/TO/$name}" >"$top/clients/$file"
done

jq --slurpfile release shared/mcp-release.json '
  (.profiles | map_values(map(.name))) as $all | $release[0].defaultProfile as $profile
  | {profile: $profile, tools: $all[$profile], otherProfiles: ($all | del(.[$profile]))}
' shared/mcp-profiles.json >"$top/scope.json"

jq --arg version "$version" --arg target "$target" --arg commit "$(git rev-parse HEAD)" \
  --arg changes "$(git status --porcelain)" --arg sha256 "$(sha256 "$binary" | cut -d ' ' -f 1)" \
  '{name: "motionbox", $version, $target, $commit, modified: ($changes != ""), apiProtocol, binarySha256: $sha256}' \
  shared/mcp-release.json >"$top/release.json"

(cd "$stage" && zip -qrX "$name.zip" "$name" && sha256 "$name.zip" >"$name.zip.sha256")
mv "$stage/$name".zip* "$out"
echo "$out/$name.zip"
