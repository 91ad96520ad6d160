#!/bin/sh
# Stands in for rustc on the workspace's own crates, so that the build is also the lint.
exec clippy-driver "$@" -D warnings
