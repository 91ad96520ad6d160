#!/usr/bin/env bash
# Fuzzes our parsers. Usage: scripts/fuzz.sh SECONDS [registries] [urls] [captions]
# An input that fails is left in fuzz/target. Make a test of it.
set -euo pipefail
cd "$(dirname "$0")/.."
seconds=$1
shift
(($#)) || set -- registries urls captions
mkdir -p fuzz/target
# With a target named, the flags do not reach build scripts.
host=$(rustc --print host-tuple)
coverage=(level=4 inline-8bit-counters pc-table trace-compares)
for name; do
  if [[ $name == captions ]]; then
    node fuzz/captions.mjs "$seconds" "$RANDOM"
    continue
  fi
  RUSTFLAGS="-Cpasses=sancov-module ${coverage[*]/#/-Cllvm-args=-sanitizer-coverage-}" \
    cargo build --quiet --manifest-path fuzz/Cargo.toml --target "$host" --bin "$name"
  mkdir -p "fuzz/target/corpus/$name"
  "fuzz/target/$host/debug/$name" -max_total_time="$seconds" -timeout=10 -artifact_prefix=fuzz/target/ \
    "fuzz/target/corpus/$name" "fuzz/seeds/$name"
done
