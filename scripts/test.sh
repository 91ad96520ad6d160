#!/usr/bin/env bash
# Runs the test files that it is given, with any flags of `node --test` before them.
set -euo pipefail
cd "$(dirname "$0")/.."
# Users are not root, and only for them does Chromium have its sandbox. Root's files stay the tests' own.
as_user=()
((EUID != 0)) || as_user=(unshare --map-user=1000 --map-group=1000)
exec ${as_user[@]+"${as_user[@]}"} node --test --test-reporter=spec --test-concurrency=2 "$@"
