# A thin front for Meson. BUILD names the build folder, SETUP adds options to `meson setup`.
PREFIX ?= /usr/local
BUILD ?= build/default
STAGE = $(abspath $(BUILD))/stage
PYTHON = /usr/bin/python3

.PHONY: all stage install package demo test test-sanitizers test-clang lint format bench clean

all: $(BUILD)/build.ninja
	@meson compile -C $(BUILD)

$(BUILD)/build.ninja:
	@scripts/install-packages build
	meson setup $(BUILD) --prefix=$(STAGE) $(SETUP)

# Tests, benchmarks and the demo all run a private installation, never the build tree.
stage: all
	@meson install -C $(BUILD) --quiet --only-changed

install:
	@$(MAKE) --no-print-directory BUILD=build/install SETUP="-Dtests=false $(SETUP)"
	meson configure build/install --prefix=$(abspath $(PREFIX))
	meson install -C build/install

package:
	@scripts/install-packages build package
	@packaging/build-packages build/package
	@ls build/package/*.deb

demo: stage
	@examples/demo $(STAGE)

test:
	@scripts/install-packages build test
	@$(MAKE) --no-print-directory stage
	meson test -C $(BUILD) --print-errorlogs
	SILLAGE_PREFIX=$(STAGE) $(PYTHON) -m pytest -q -n 3 $(TESTS)

test-sanitizers:
	@SILLAGE_SANITIZE=address,undefined $(MAKE) --no-print-directory test BUILD=build/sanitizers \
		SETUP='-Db_sanitize=address,undefined -Doptimization=1 -Dc_args=-fno-sanitize-recover=all'

test-clang:
	@scripts/install-packages build test
	@CC=clang $(MAKE) --no-print-directory BUILD=build/clang SETUP='-Doptimization=1 -Ddebug=false'
	meson test -C build/clang --print-errorlogs

lint: all
	@scripts/install-packages lint
	@scripts/lint $(BUILD)

format:
	git ls-files -co --exclude-standard '*.c' '*.h' '*.cpp' | xargs clang-format -i

bench: stage
	@scripts/install-packages bench
	@$(PYTHON) bench/run.py $(STAGE) $(BENCH)

clean:
	rm -rf build

include $(wildcard tests/*/targets.mk)
