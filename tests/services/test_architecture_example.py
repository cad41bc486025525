"""The service that docs/architecture.md gives as an example works as a part of the package."""

import re
import runpy
from pathlib import Path

import numpy as np

from routing import Router
from routing.engine.executors import ThreadExecutor

PAGE = Path(__file__).parents[2] / "docs/architecture.md"


def test_the_example_finds_the_longest_trips_of_the_matrix(tmp_path):
    (code,) = re.findall(r"^```python\n(.*?)^```", PAGE.read_text(), re.MULTILINE | re.DOTALL)
    (tmp_path / "example.py").write_text(code)
    longest_trips_s = runpy.run_path(tmp_path / "example.py")["longest_trips_s"]
    router = Router.sample()
    stops = np.random.default_rng(0).uniform((60.166, 24.938), (60.172, 24.95), (30, 2))

    longest_s = longest_trips_s(router._context, stops, stops[:7], ThreadExecutor())

    expected_s = np.nanmax(router.matrix(stops, stops[:7]).duration_s, axis=1)
    np.testing.assert_allclose(longest_s, expected_s)
