"""Settings and fixtures for every test."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# Without this, a failed assertion in a helper would not show the values that it compared.
pytest.register_assert_rewrite("tests.support")

from tests.support.requirements import skip_outside_ci  # noqa: E402

pytest_plugins = [
    "tests.support.chromium",
    "tests.support.command_line",
    "tests.support.server_process",
    "tests.support.tiers",
]

settings.register_profile(
    "repeatable", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("repeatable")

_SHARED_DIR = Path(os.environ.get("ROUTING_SHARED_DIR", Path(__file__).parents[2] / "shared"))


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    """Keep the networks that tests build out of the user's cache, and apart for each worker."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ROUTING_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def shared():
    """The folder of real extracts and reference cases that lies beside the checkout."""
    if not (_SHARED_DIR / "data").is_dir():
        skip_outside_ci(f"needs the real extracts in {_SHARED_DIR}")
    return _SHARED_DIR
