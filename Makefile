# Each target installs what it needs first. scripts/setup.sh says what that is.
SHELL := /bin/bash
export PATH := $(CURDIR)/.tools/rust/bin:$(CURDIR)/.tools/node/bin:$(PATH)

# The plugins are tested as components. Built for the host too, they would change wasmtime's features and rebuild it.
HOST_CRATES := --workspace --exclude 'motion-*' --exclude 'om-*' --exclude 'example-*' --exclude motionbox-sdk --exclude motionbox-fixture

# Where build.rs builds the plugins. The fixture shares their macros, which are slow to compile.
PLUGIN_TARGET := target/release/build/motionbox-plugins

.PHONY: build setup demo test lint bench parity generate package install-check

build: setup
	cargo build --release --locked

setup:
	@scripts/setup.sh run

demo: build
	@scripts/demo.sh

test: build
	@scripts/setup.sh test
	cargo test --release --locked $(HOST_CRATES)
	cargo build --locked --profile plugin --target wasm32-unknown-unknown --target-dir $(PLUGIN_TARGET) -p motionbox-fixture -p example-captions
	node --test --test-reporter=spec --test-concurrency=2 tests/*.test.mjs

lint: setup
	@scripts/setup.sh lint
	cargo fmt --all --check
	cargo clippy --release --locked --workspace --all-targets -- -D warnings
	npx --no-install prettier --check --log-level warn '**/*.{js,mjs,ts}'
	npx --no-install eslint --max-warnings 0 .
	npx --no-install tsc -p tsconfig.json
	.tools/python/bin/ruff check --no-cache .
	.tools/python/bin/ruff format --no-cache --check .
	shellcheck .ci/run scripts/*.sh skills/*/scripts/*.sh

package: build
	@scripts/setup.sh package
	@scripts/package.sh out

install-check: setup
	@scripts/install-check.sh

bench: build
	@scripts/setup.sh bench
	@scripts/setup.sh test
	missed=0; for name in store studio flatness render; do node bench/$$name.mjs || missed=1; done; exit $$missed

parity: build
	@scripts/setup.sh bench
	node bench/parity/run.mjs

# The binary embeds the descriptions that its components give, so it is built before and after.
generate: build
	@scripts/setup.sh test
	node scripts/generate.mjs
	cargo build --release --locked
