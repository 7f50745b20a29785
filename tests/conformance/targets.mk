.PHONY: conformance

# SETS is a folder of traces and saved sessions that are kept outside the project; each script says
# how it is laid out.
conformance: stage
	$(if $(SETS),,$(error Usage: make conformance SETS=DIR))
	@scripts/install-packages test
	@$(PYTHON) tests/conformance/run.py $(STAGE)/bin/sillage $(SETS)
	@$(PYTHON) tests/conformance/sessions.py $(STAGE)/bin/sillage $(SETS)
