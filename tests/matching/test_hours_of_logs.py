"""Which hour of the map's day a log's times stand for."""

import numpy as np
import pandas as pd
import pytest

from tests.support.drawings import Drawing

# It lies in Liechtenstein, which is an hour ahead of UTC in winter.
ROAD = Drawing("a----c----d----e----b", dict.fromkeys(["ac", "cd", "de", "eb"], ""))


@pytest.mark.parametrize(
    ("columns", "hour"),
    [
        (lambda times: {"time": times}, 7),
        (lambda times: {"time": times.strftime("%d.%m.%Y %H:%M:%S")}, 7),
        (lambda times: {"time": times.strftime("%Y-%m-%dT%H:%M:%SZ")}, 8),
        (lambda times: {"time": times, "timezone": "UTC"}, 8),
        (lambda times: {"time_utc": times}, 8),
        (lambda times: {"time": (times - pd.Timestamp(0)).total_seconds()}, 8),
    ],
)
def test_a_log_without_a_zone_is_in_local_time(columns, hour, tmp_path):
    shares = np.linspace(0.02, 0.98, 25)
    points = np.add(ROAD["a"], np.outer(shares, np.subtract(ROAD["b"], ROAD["a"])))
    times = pd.date_range("2027-03-15 07:20", periods=len(points), freq="10s")
    log = pd.DataFrame(points, columns=["lat", "lon"]).assign(**columns(times))
    speeds = ROAD.router(tmp_path).match(log).speeds_kph(by="hour")
    assert set(speeds["hour"]) == {hour}
    assert ("name no zone" in speeds.attrs["notices"][0]) == (hour == 7)
