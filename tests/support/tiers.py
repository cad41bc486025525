"""A pytest plugin that divides the tests into a quick tier and a slow one.

Plain `pytest` runs the quick tier. A command that chooses tests itself, by a path, `-k`, `-m` or
`--last-failed`, gets all that it chooses from both tiers.
"""

from collections import Counter

import pytest
from hypothesis import is_hypothesis_test

# A test that needs Chromium, a server process or the real extracts is slow without being marked.
_SLOW_FIXTURES = {"browser", "serve", "shared"}


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="run the slow tests and the notebooks too")


def pytest_xdist_auto_num_workers(config):
    """Run named files in this process, since starting workers would take longer than it saves."""
    return None if _collects_whole_suite(config) else 0


@pytest.hookimpl(tryfirst=True)  # The marks must be in place before `-m` reads them.
def pytest_collection_modifyitems(config, items):
    _mark_slow_tests(items)
    if _is_quick_run(config):
        config.hook.pytest_deselected(items=[test for test in items if _is_slow(test)])
        items[:] = [test for test in items if not _is_slow(test)]


def pytest_terminal_summary(terminalreporter, config):
    if _is_quick_run(config):
        terminalreporter.write_line(
            "This was the quick tier. `pytest -m slow` runs the rest, and `pytest --all` runs both."
        )


def _mark_slow_tests(tests):
    case_counts = Counter()  # by test function, how many of its cases have come so far
    for test in tests:
        if _is_slow_by_kind(test):
            test.add_marker("slow")
        elif sampled := test.get_closest_marker("sampled"):
            if case_counts[test.function] % sampled.kwargs["every"] != 0:
                test.add_marker("slow")
            case_counts[test.function] += 1


def _is_slow_by_kind(test):
    if test.path.suffix == ".ipynb":
        return True
    return is_hypothesis_test(test.function) or not _SLOW_FIXTURES.isdisjoint(test.fixturenames)


def _is_slow(test):
    return test.get_closest_marker("slow") is not None


def _collects_whole_suite(config):
    return config.args_source == pytest.Config.ArgsSource.TESTPATHS


def _is_quick_run(config):
    choices = (config.getoption(name, None) for name in ("all", "keyword", "markexpr", "lf"))
    return _collects_whole_suite(config) and not any(choices)
