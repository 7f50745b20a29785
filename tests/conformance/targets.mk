.PHONY: conformance

# SETS is a folder of traces that are kept outside the project; run.py says how it is laid out.
conformance: stage
	$(if $(SETS),,$(error Usage: make conformance SETS=DIR))
	@scripts/install-packages test
	@$(PYTHON) tests/conformance/run.py $(STAGE)/bin/sillage $(SETS)
