.PHONY: test-guest

# The kernel tests on Debian's own kernel, whose verifier may be older than this machine's, and which
# has kprobes. TESTS chooses some: names of unit tests (engine-fields), or pytest's arguments.
test-guest: stage
	@scripts/install-packages test guest
	@tests/guest/make-image $(BUILD)/guest
	@tests/guest/boot $(BUILD)/guest tests/guest/run-tests $(BUILD) $(TESTS)
