#!/usr/bin/env bash
# Type-checks and lints the host's crates for Apple silicon, from any machine. The arguments select the crates.
# Zig compiles the dependencies' C, since it has macOS's headers. Nothing is linked.
set -euo pipefail
cd "$(dirname "$0")/.."
tools=$PWD/.tools/macos
cat >"$tools/cc" <<'CC'
#!/usr/bin/env bash
words=()
for word; do [[ $word == --target=* || $word == -arch || $word == arm64 ]] || words+=("$word"); done
exec zig cc -target aarch64-macos "${words[@]}"
CC
chmod +x "$tools/cc"
PATH=$tools/bin:$PATH CC_aarch64_apple_darwin=$tools/cc AR_aarch64_apple_darwin="zig ar" \
  cargo clippy --locked --target aarch64-apple-darwin --target-dir target/macos --bins --lib --tests "$@" -- -D warnings
