.PHONY: test-tracepoints

# Attaches to every tracepoint at once, which the kernel takes minutes to undo.
test-tracepoints: all
	$(BUILD)/tests/unit/test-engine-catalog attach
