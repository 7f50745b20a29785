SOAK_SECONDS ?= 600
SOAK_SEED ?= 1

.PHONY: soak

soak: stage
	@scripts/install-packages test
	SILLAGE_PREFIX=$(STAGE) SOAK_SECONDS=$(SOAK_SECONDS) SOAK_SEED=$(SOAK_SEED) PYTHONPATH=tests/e2e \
		$(PYTHON) -m pytest -q -s tests/soak
