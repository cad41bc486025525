import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = ["tests.browser", "tests.command", "tests.serving"]

settings.register_profile(
    "repeatable", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("repeatable")

SHARED = Path(os.environ.get("ROUTING_SHARED_DIR", Path(__file__).parents[2] / "shared"))


def skip_outside_ci(reason):
    """Skip a test whose needs are absent, except in CI, where every test must run."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ROUTING_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def shared():
    """The folder of real extracts and reference cases that lies beside the checkout."""
    if not (SHARED / "data").is_dir():
        skip_outside_ci(f"needs the real extracts in {SHARED}")
    return SHARED
