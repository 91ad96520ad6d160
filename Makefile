# Each target installs what it needs first. scripts/setup.sh says what that is.
SHELL := /bin/bash
export PATH := $(CURDIR)/.tools/rust/bin:$(CURDIR)/.tools/node/bin:$(PATH)

# The plugins are tested as components. Built for the host too, they would change wasmtime's features and rebuild it.
HOST_CRATES := --workspace --exclude 'motion-*' --exclude 'om-*' --exclude 'example-*' --exclude motionbox-sdk --exclude 'motionbox-*fixture'

# The tests' build is compiled by clippy, so no crate is compiled a second time for its lints.
CARGO_CLIPPY := RUSTC_WORKSPACE_WRAPPER=$(CURDIR)/scripts/clippy.sh cargo

# The tests of all that differs from one FFmpeg to the next, and the builds that scripts/setup.sh puts in .tools.
MEDIA_TESTS := $(patsubst %,tests/%.test.mjs,ffmpeg footage footage-detail formats import laid-footage render-media repeats sizes)
# Without those in these files that come out the same on any, since the run of all files has had them.
MEDIA_TESTS := --test-skip-pattern='^(motion_export_request|verification|each frame shows|a film is laid out|an om film.s scripts|--scale)' $(MEDIA_TESTS)
# The tests of which `make test` runs only a sample.
SWEEPS := $(patsubst %,tests/%.test.mjs, \
	animations blocks blur canvases captions capture causes crashes descriptions formats grading graphics import kept-edits laid-footage made-sounds mix om-commands packages \
	plans plugin-oci preview-page render-failures repeats resources retime reuse rows sizes skills speech studio-assets studio-comments studio-editing \
	studio-exports studio-home studio-timeline templates timing-model transitions vfx)
# The Studio's main tests, which run in Firefox too.
FIREFOX_TESTS := --test-name-pattern='^(under phase1 a comment|what scripts have done|each type of variable)' \
	$(patsubst %,tests/%.test.mjs,studio preview-likeness studio-editing)
# Further cases of a rule that a quicker test shows.
WITHOUT_SLOW := --test-skip-pattern=@slow
NEWEST_FFMPEG := 9.0
OTHER_FFMPEGS := 4.4 6.1 7.1 8.1 openh264
with_ffmpeg = MOTIONBOX_FFMPEG=$(CURDIR)/.tools/ffmpeg-$(1)/bin/ffmpeg

.PHONY: build setup demo tools test-build compile quick test test-all sweeps lint check-macos bench fuzz parity generate package install-check

build: setup
	cargo build --release --locked

setup:
	@scripts/setup.sh run

demo: build
	@scripts/setup.sh voice
	target/release/motionbox setup voice --yes
	@scripts/demo.sh

tools: setup
	@scripts/setup.sh test
	@scripts/setup.sh lint
	@scripts/setup.sh ffmpeg $(NEWEST_FFMPEG)

test-build: setup compile
	@scripts/setup.sh test

compile:
	@scripts/setup.sh compile
	$(CARGO_CLIPPY) build --locked $(HOST_CRATES) --bins --tests

# T names files under tests/, and N is a pattern for the names of their tests. Without T, it runs the Rust tests, of
# the crate C if one is named.
quick: $(if $(C),,test-build)
ifdef C
	$(CARGO_CLIPPY) test --locked --package motionbox-$(C) --lib
else ifdef T
	scripts/test.sh $(if $(N),--test-name-pattern='$(N)') $(patsubst %,tests/%.test.mjs,$(T))
else
	$(CARGO_CLIPPY) test --locked $(HOST_CRATES) --tests
endif

test: quick
	@scripts/setup.sh ffmpeg $(NEWEST_FFMPEG)
	$(call with_ffmpeg,$(NEWEST_FFMPEG)) scripts/test.sh $(WITHOUT_SLOW) tests/*.test.mjs
	STUDIO_BROWSER=firefox scripts/test.sh $(FIREFOX_TESTS)

test-all: WITHOUT_SLOW :=
test-all: test lint check-macos sweeps

sweeps: export MOTIONBOX_BIN := $(CURDIR)/target/release/motionbox
sweeps: export WIDE := 1
sweeps: package
	@scripts/setup.sh test
	@scripts/setup.sh ffmpeg $(OTHER_FFMPEGS)
	@scripts/setup.sh glibc
	@scripts/setup.sh cluster
	scripts/test.sh $(SWEEPS) tests/wide/*.test.mjs
	WIDE= STUDIO_BROWSER=firefox scripts/test.sh --test-skip-pattern='double click|^typing goes' \
		tests/preview-{likeness,page}.test.mjs tests/studio-editing.test.mjs
	WIDE= scripts/test.sh $(MEDIA_TESTS)
	$(foreach one,$(OTHER_FFMPEGS),WIDE= $(call with_ffmpeg,$(one)) scripts/test.sh $(MEDIA_TESTS) &&) true
	PATH=$(CURDIR)/.tools/ffmpeg-$(NEWEST_FFMPEG)/bin:$$PATH scripts/test.sh tests/skills-scripts.test.mjs

lint: test-build
	@scripts/setup.sh lint
	cargo fmt --all --check
	rustfmt --check --edition 2024 fuzz/src/*.rs
	npx --no-install prettier --check --log-level warn '**/*.{js,mjs,ts}'
	npx --no-install eslint --max-warnings 0 .
	npx --no-install tsc -p tsconfig.json
	.tools/python/bin/ruff check --no-cache .
	.tools/python/bin/ruff format --no-cache --check .
	shellcheck .ci/run scripts/*.sh skills/*/scripts/*.sh
	PATH=$$PATH:$(CURDIR)/.tools/actionlint/bin actionlint

check-macos:
	@scripts/setup.sh macos
	scripts/check-macos.sh $(HOST_CRATES)

package: build
	@scripts/setup.sh package
	@[[ $$OSTYPE != linux* ]] || scripts/check-glibc.sh target/release/motionbox
	@scripts/package.sh out
	@scripts/package-npm.sh out

install-check: setup
	@scripts/install-check.sh

bench: build compile
	@scripts/setup.sh bench
	@scripts/setup.sh test
	missed=0; for name in store plugins studio flatness mix cores render rows; do node bench/$$name.mjs || missed=1; done; exit $$missed

fuzz: tools
	scripts/fuzz.sh 600

parity: build
	@scripts/setup.sh bench
	node bench/parity/run.mjs

# The binary embeds the descriptions that its components give, so it is built before and after.
generate: test-build
	node scripts/generate.mjs
	$(CARGO_CLIPPY) build --locked $(HOST_CRATES) --bins --tests
