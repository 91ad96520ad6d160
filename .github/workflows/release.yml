name: Release

# It builds the packages and keeps them with the run. It publishes nothing.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  package:
    name: ${{ matrix.platform }}
    strategy:
      fail-fast: false
      matrix:
        # A binary from Debian 12 runs on Ubuntu 22.04's glibc, which `make package` checks.
        include:
          - { platform: linux-x64, runner: ubuntu-24.04, image: "rust:1-bookworm" }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm, image: "rust:1-bookworm" }
          - { platform: darwin-x64, runner: macos-15-intel, image: "" }
          - { platform: darwin-arm64, runner: macos-15, image: "" }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.image }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - if: runner.os == 'Linux'
        run: git config --system --add safe.directory "*"
      - if: runner.os == 'macOS'
        run: rustup update stable && rustup default stable
      - run: make package
      - name: The tag names this version
        if: github.ref_type == 'tag'
        run: test "v$(target/release/motionbox --version | cut -d ' ' -f 2)" = "$GITHUB_REF_NAME"
      - name: Install from the npm packages, and export a film
        run: |
          npm install --offline --prefix "$RUNNER_TEMP/installed" "$PWD"/out/*.tgz
          "$RUNNER_TEMP/installed/node_modules/.bin/motionbox" doctor
      - uses: actions/upload-artifact@v4
        with:
          name: motionbox-${{ matrix.platform }}
          path: |
            out/*.tgz
            out/*.zip
            out/*.zip.sha256
          if-no-files-found: error
