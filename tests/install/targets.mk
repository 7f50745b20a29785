BARE_TESTS = tests/e2e/test_record.py tests/e2e/test_help.py tests/e2e/test_completion.py \
	tests/e2e/test_build_systems.py

.PHONY: test-install test-install-packages test-install-clone

# Each half has a bare Debian 12 of its own. TESTS goes to the `make test` that runs in the second;
# TESTS=tests/e2e is all of them.
test-install: test-install-packages test-install-clone

test-install-packages: package
	@scripts/install-packages bare
	@tests/install/in-bare-debian build/bare from-packages build/package/*.deb

test-install-clone:
	@scripts/install-packages bare
	@rm -rf build/bare/sillage.git
	@git clone --quiet --bare --depth=1 file://$(CURDIR) build/bare/sillage.git
	@TESTS='$(or $(TESTS),$(BARE_TESTS))' \
		tests/install/in-bare-debian build/bare from-clone build/bare/sillage.git
