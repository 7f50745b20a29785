.PHONY: test-servers

# docs/fleet.md on Debian's own Prometheus and ClickHouse, which are unpacked in build/servers.
test-servers: stage
	@scripts/install-packages test
	@tests/servers/unpack build/servers
	SILLAGE_PREFIX=$(STAGE) PYTHONPATH=tests/e2e $(PYTHON) -m pytest -q -n 2 tests/servers
