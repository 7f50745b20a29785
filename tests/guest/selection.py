"""A pytest plugin: keeps the tests that need the kernel, and fails if none of them passes."""

import kernel_tracing
import pytest

MARKS = [value.mark for value in vars(kernel_tracing).values()
         if isinstance(value, pytest.MarkDecorator)]


def pytest_collection_modifyitems(items):
    # By identity: the marks of conditions that hold are all equal.
    items[:] = [item for item in items
                if any(mark is needed for mark in item.iter_markers() for needed in MARKS)]


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.exitstatus == pytest.ExitCode.OK and not reporter.stats.get("passed"):
        session.exitstatus = pytest.ExitCode.NO_TESTS_COLLECTED
