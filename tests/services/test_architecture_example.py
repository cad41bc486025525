"""The service that docs/architecture.md gives as an example works as a part of the package."""

import importlib
import re
from pathlib import Path

import numpy as np
import pytest

from routing import Router
from routing.engine.executors import ThreadExecutor

PAGE = Path(__file__).parents[2] / "docs/architecture.md"


@pytest.mark.slow
def test_the_example_finds_the_longest_trips_of_the_matrix(tmp_path, monkeypatch):
    (code,) = re.findall(r"^```python\n(.*?)^```", PAGE.read_text(), re.MULTILINE | re.DOTALL)
    (tmp_path / "example_service.py").write_text(code)
    monkeypatch.syspath_prepend(tmp_path)
    longest_trips_s = importlib.import_module("example_service").longest_trips_s
    router = Router.sample()
    stops = np.random.default_rng(0).uniform((60.166, 24.938), (60.172, 24.95), (30, 2))

    longest_s = longest_trips_s(router._context, stops, stops[:7], ThreadExecutor())

    expected_s = np.nanmax(router.matrix(stops, stops[:7]).duration_s, axis=1)
    np.testing.assert_allclose(longest_s, expected_s)
