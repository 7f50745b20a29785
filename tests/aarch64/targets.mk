AARCH64 = build/aarch64

.PHONY: test-aarch64

# Cross-compiles the tree, and runs the portable path under qemu-user.
test-aarch64:
	@scripts/install-packages build test aarch64
	@tests/aarch64/make-sysroot $(AARCH64)
	@$(MAKE) --no-print-directory stage BUILD=$(AARCH64)/build \
		SETUP=--cross-file=$(abspath $(AARCH64))/cross.ini
	meson test -C $(AARCH64)/build --print-errorlogs --timeout-multiplier=10
	PYTHONPATH=tests/e2e tests/aarch64/emulate $(AARCH64) $(PYTHON) -m pytest -q -n 2 tests/aarch64 \
		$(or $(TESTS),$(EMULATED_TESTS))
