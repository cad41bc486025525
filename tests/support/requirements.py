"""What happens to a test when this machine lacks something that it needs."""

import os

import pytest


def skip_outside_ci(reason):
    """Skip a test whose needs are absent, except in CI, where every test must run."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
