"""GPS traces of made-up drives."""

import numpy as np
import pandas as pd

from tests.support.drawings import DEGREE_M


def drive(line, *, mps=10.0, every_s=5.0, noise_m=0.0, seed=0):
    """A table of the GPS fixes of a drive along `line`, whose rows are lat, lon.

    The speed is `mps` metres a second throughout, and there is a fix at each end of the line.
    """
    line = np.asarray(line, float)
    line = np.column_stack([line[:, 0], np.unwrap(line[:, 1], period=360)])
    degree_m = DEGREE_M * np.array([1, np.cos(np.radians(line[0, 0]))])
    along_m = np.append(0, np.hypot(*(np.diff(line, axis=0) * degree_m).T).cumsum())
    time_s = np.append(np.arange(0, along_m[-1] / mps - 1e-3, every_s), along_m[-1] / mps)
    points = np.column_stack([np.interp(time_s * mps, along_m, axis) for axis in line.T])
    lat, lon = (points + np.random.default_rng(seed).normal(0, noise_m, points.shape) / degree_m).T
    return pd.DataFrame({"time": time_s, "lat": lat, "lon": (lon + 180) % 360 - 180})


def drive_through(drawing, marks, **options):
    """The fixes of a `drive` in straight lines from each mark of a drawing to the next."""
    return drive([drawing[mark] for mark in marks], **options)


def junctions_passed(route):
    """The letters of a drawing's junctions that a route passes."""
    return "".join(map(chr, route.nodes))


def gpx(*segments, point="trkpt", around="<trk><trkseg>{}</trkseg></trk>"):
    """The text of a GPX file. Each segment is a list of lat, lon.

    `point` is the tag of each point, and `around` is the XML that encloses each segment.
    """
    parts = (
        around.format("".join(f'<{point} lat="{lat}" lon="{lon}"/>' for lat, lon in points))
        for points in segments
    )
    return f'<gpx xmlns="http://www.topografix.com/GPX/1/1">{"".join(parts)}</gpx>'
