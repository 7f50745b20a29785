FUZZ_TARGETS ?= tsdl json decoder filter protocol dlang
FUZZ_SECONDS ?= 600

.PHONY: fuzz

# What a target learns stays in build/fuzz/corpus; an input that breaks it, in build/fuzz.
fuzz:
	@scripts/install-packages build test
	@CC=clang $(MAKE) --no-print-directory build/fuzz/build.ninja BUILD=build/fuzz \
		SETUP='-Db_sanitize=address,undefined -Db_lundef=false \
		-Dc_args="-fsanitize=fuzzer-no-link -fno-sanitize-recover=all"'
	@meson compile -C build/fuzz $(FUZZ_TARGETS:%=fuzz-%)
	@PYTHONPATH=tests/e2e $(PYTHON) tests/fuzz/seeds.py build/fuzz/corpus
	for target in $(FUZZ_TARGETS); do \
		build/fuzz/tests/unit/read/fuzz-$$target -max_total_time=$(FUZZ_SECONDS) -timeout=20 \
			-max_len=8192 -verbosity=0 -print_final_stats=1 -artifact_prefix=build/fuzz/ \
			build/fuzz/corpus/$$target || exit; \
	done
