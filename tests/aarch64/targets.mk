AARCH64 = build/aarch64
EMULATED_TESTS = $(addprefix tests/e2e/, \
	test_accounting.py::test_books_balance_under_threads_and_signals[lanes---discard] \
	test_accounting.py::test_several_sessions_and_a_late_channel_each_get_the_event \
	test_counting.py::test_count_is_exact_under_threads_signals_and_migration[lanes] \
	test_counting.py::test_filters_exclusions_and_levels_apply_to_counting \
	test_record.py::test_ctf_2_holds_the_same_events \
	test_record.py::test_discard_never_waits_and_counts_its_losses \
	test_record.py::test_loses_nothing_with_tiny_buffers[lanes] \
	test_record.py::test_records_events_with_ids_and_sums_up \
	test_record_count.py::test_record_applies_a_filter_and_warns_of_a_useless_one \
	test_record_count.py::test_record_count_prints_a_table_and_writes_nothing \
	test_script_language.py::test_integer_arithmetic_is_that_of_gcc[user] \
	test_snapshot.py::test_snapshot_holds_the_newest_events_and_leaves_them[lanes] \
	test_triggers.py::test_every_type_of_field_is_captured)

.PHONY: test-aarch64

# Cross-compiles the tree, and runs the portable path under qemu-user. TESTS chooses other
# end-to-end tests.
test-aarch64:
	@scripts/install-packages build test aarch64
	@tests/aarch64/make-sysroot $(AARCH64)
	@$(MAKE) --no-print-directory stage BUILD=$(AARCH64)/build \
		SETUP=--cross-file=$(abspath $(AARCH64))/cross.ini
	meson test -C $(AARCH64)/build --print-errorlogs --timeout-multiplier=10
	PYTHONPATH=tests/e2e tests/aarch64/emulate $(AARCH64) $(PYTHON) -m pytest -q -n 2 tests/aarch64 \
		$(or $(TESTS),$(EMULATED_TESTS))
