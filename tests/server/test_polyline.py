import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from routing.server import polyline


def test_the_formats_own_example():
    points = [(38.5, -120.2), (40.7, -120.95), (43.252, -126.453)]
    assert polyline.encode(np.array(points), 5) == "_p~iF~ps|U_ulLnnqC_mqNvxq`@"
    assert polyline.decode("_p~iF~ps|U_ulLnnqC_mqNvxq`@", 5) == points


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.floats(-90, 90), st.floats(-180, 180)), min_size=1), st.integers(5, 6))
def test_decoding_undoes_encoding(points, digits):
    decoded = polyline.decode(polyline.encode(np.array(points), digits), digits)
    np.testing.assert_allclose(decoded, points, rtol=0, atol=0.5001 / 10**digits)


@pytest.mark.parametrize("text", ["_p~iF", "_p~iF~ps|", "a b", "é?", "~" * 50 + "??"])
def test_a_broken_polyline_is_refused(text):
    with pytest.raises(ValueError, match=r"polyline|zip"):
        polyline.decode(text, 5)


def test_simplifying_keeps_corners_and_the_far_end_of_a_return_trip():
    corner = np.array([[0, 0], [0, 0.5], [0, 1], [0.5, 1], [1, 1.0]])
    assert polyline.simplified(corner).tolist() == [[0, 0], [0, 1], [1, 1]]
    there_and_back = np.array([[0, 0], [0, 0.5], [0, 1], [0, 0.5], [0, 0.0]])
    assert polyline.simplified(there_and_back).tolist() == [[0, 0], [0, 1], [0, 0]]
    assert polyline.simplified(np.ones((2, 2))).tolist() == [[1, 1], [1, 1]]


def test_a_simplified_line_stays_within_a_thousandth_of_its_extent():
    points = np.random.default_rng(0).normal(1e-4, 1e-4, (2000, 2)).cumsum(axis=0)
    corners = polyline.simplified(points)
    assert len(corners) < len(points) / 4
    gaps = shapely.distance(shapely.points(points), shapely.linestrings(corners))
    assert gaps.max() < np.ptp(points) / 1000


def test_parts_are_encoded_as_lines_of_their_own():
    points = np.random.default_rng(0).uniform((-90, -180), (90, 180), (9, 2))
    lines = points[1:4], points[[3, 3]], points[3:9], points[[8, 8]]
    assert polyline.encode_parts(points, [1, 3, 3, 8, 8], 6) == [
        polyline.encode(line, 6) for line in lines
    ]
