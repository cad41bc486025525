import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.requirements import skip_outside_ci

pytest_plugins = [
    "tests.support.chromium",
    "tests.support.command_line",
    "tests.support.server_process",
]

settings.register_profile(
    "repeatable", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("repeatable")

SHARED = Path(os.environ.get("ROUTING_SHARED_DIR", Path(__file__).parents[2] / "shared"))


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
