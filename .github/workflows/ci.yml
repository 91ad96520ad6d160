name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    # Debian, since Ubuntu's Chromium is a snap. Codex's sandbox needs user namespaces, and the crash tests ptrace.
    container:
      image: rust:1-bookworm
      options: --init --privileged
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: mamba-org/setup-micromamba@v2
      - run: git config --system --add safe.directory "*"
      - run: .ci/run
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: evidence
          path: out/evidence
          retention-days: 14
