#!/usr/bin/env bash
# Installs the last commit as a user would, and has that binary make a film outside the checkout. It is a whole build.
set -euo pipefail
cd "$(dirname "$0")/.."
place=$(mktemp -d)
trap 'rm -rf "$place"' EXIT
cargo install --locked --git "file://$PWD" --root "$place" motionbox
cd "$place"
bin/motionbox new film
bin/motionbox render film --out film.mp4 --no-cache
ffprobe -v error -count_frames -show_entries stream=codec_name,nb_read_frames film.mp4
