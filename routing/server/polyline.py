"""Lines for replies: simplified, and in Google's encoded polyline format."""

import math

import numpy as np

from routing.support.arrays import Array
from routing.support.jit import inline, kernel, signed, unsigned

_MAX_BYTES_PER_POINT = 12  # A point is two differences of up to 30 bits, in groups of 5.
# A character is _OFFSET plus five bits of a number, plus _MORE unless those are its last.
_OFFSET, _MORE = 63, 32
_SEPARATOR = ord(" ")  # No polyline holds a space.
# This share of a line's extent is about a pixel, when the whole line fills a screen.
_TOLERANCE_SHARE = 1 / 1500
_MIN_TOLERANCE_DEG = 0.000005  # That is half a metre.


def encode(points: Array, digits: int) -> str:
    """The polyline for rows of lat, lon, with this many decimal `digits`."""
    text = np.empty(_MAX_BYTES_PER_POINT * len(points), np.uint8)
    return text[: _write_encoded(points, 10.0**digits, text)].tobytes().decode()


def encode_parts(points: Array, rows: list[int], digits: int) -> list[str]:
    """A polyline from each of the ascending `rows` of `points` to the next.

    Each has two points or more: where a row is repeated, so is its point.
    """
    text = np.empty((_MAX_BYTES_PER_POINT + 1) * (rows[-1] - rows[0] + 2 * len(rows)), np.uint8)
    length = _write_parts(points, np.array(rows), 10.0**digits, text)
    return text[:length].tobytes().decode().split()


def decode(text: str, digits: int) -> list[tuple[float, float]]:
    """The pairs of lat, lon in a polyline. Raises ValueError if the text is no polyline."""
    # Latitudes and longitudes alternate, and each is given as a change from the last of its kind.
    numbers, bits, shift = [0, 0], 0, 0
    for byte in text.encode():
        group = byte - _OFFSET
        if not 0 <= group < 2 * _MORE or shift > 30:
            raise ValueError("not a polyline")
        bits |= (group % _MORE) << shift
        shift += 5
        if group < _MORE:
            change = ~(bits >> 1) if bits & 1 else bits >> 1
            numbers.append(numbers[-2] + change)
            bits = shift = 0
    if shift:
        raise ValueError("a polyline that is cut short")
    degrees = [number / 10**digits for number in numbers[2:]]
    return list(zip(degrees[::2], degrees[1::2], strict=True))


def simplified(points: Array) -> Array:
    """The points that matter in a view of the whole line, by Douglas and Peucker's method.

    `shapely.simplify` does the same. But every route request needs this by default, and with
    shapely the server loses more than a fifth of its requests a second.
    """
    corners = np.empty_like(points)
    return corners[: _douglas_peucker(points, np.empty(len(points), np.int64), corners)]


@kernel
def _write_encoded(points: Array, scale: float, text: Array) -> int:
    """Write the polyline of the points into the bytes of `text`, and return its length."""
    length, last_lat, last_lon = signed(0), signed(0), signed(0)
    for row in range(len(points)):
        lat, lon = signed(np.rint(points[row, 0] * scale)), signed(np.rint(points[row, 1] * scale))
        length = _write_change(lat - last_lat, text, length)
        length = _write_change(lon - last_lon, text, length)
        last_lat, last_lon = lat, lon
    return length


@inline
def _write_change(change: int, text: Array, length: int) -> int:
    """Append one number to the `length` bytes in `text`, and return the new length."""
    bits = (change << 1) ^ (change >> 63)  # This moves the sign to the last bit.
    while bits >= _MORE * _MORE:
        text[unsigned(length)] = _OFFSET + _MORE + (bits & (_MORE - 1))
        length, bits = length + 1, bits >> 5
    # Most numbers need one character or two, at random, so a branch would often be guessed wrong.
    has_two = signed(bits >= _MORE)
    text[unsigned(length)] = _OFFSET + _MORE * has_two + (bits & (_MORE - 1))
    text[unsigned(length + has_two)] = _OFFSET + (bits >> (5 * has_two))
    return length + 1 + has_two


@kernel
def _write_parts(points: Array, rows: Array, scale: float, text: Array) -> int:
    """Write the polylines of `encode_parts`, each followed by a space, and return the length."""
    length = 0
    for part in range(len(rows) - 1):
        length += _write_encoded(points[rows[part] : rows[part + 1] + 1], scale, text[length:])
        if rows[part] == rows[part + 1]:  # Repeat the only point, as two changes of zero.
            text[length], text[length + 1], length = _OFFSET, _OFFSET, length + 2
        text[length], length = _SEPARATOR, length + 1
    return length


@kernel
def _douglas_peucker(points: Array, stack: Array, corners: Array) -> int:
    """Write the points to keep into `corners`, and return their number.

    `stack` is scratch memory for the rows of the points that will be kept but lie further on.
    """
    lon_scale = math.cos(math.radians(points[0, 0]))
    extent_deg = 0.0
    for row in range(len(points)):
        north_deg, east_deg = points[row, 0] - points[0, 0], points[row, 1] - points[0, 1]
        east_deg = min(abs(east_deg), 360 - abs(east_deg))  # The line may cross longitude 180.
        extent_deg = max(extent_deg, max(abs(north_deg), east_deg * lon_scale))
    tolerance_deg = max(_MIN_TOLERANCE_DEG, extent_deg * _TOLERANCE_SHARE)

    corners[0, 0], corners[0, 1] = points[0, 0], points[0, 1]
    stack[0] = len(points) - 1
    start, depth, count = 0, min(1, len(points) - 1), 1
    while depth:
        end = stack[depth - 1]
        farthest = _farthest_from_chord(points, start, end, lon_scale, tolerance_deg)
        if farthest:  # Split the chord there, and look at its first part next.
            stack[depth] = farthest
            depth += 1
        else:
            corners[count, 0], corners[count, 1] = points[end, 0], points[end, 1]
            start, depth, count = end, depth - 1, count + 1
    return count


@inline
def _farthest_from_chord(
    points: Array, start: int, end: int, lon_scale: float, tolerance_deg: float
) -> int:
    """The row between `start` and `end` that lies farthest beside their chord, or beyond its ends.

    It is 0 if all lie within the tolerance. `lon_scale` is the length of a degree of longitude, in
    degrees of latitude.
    """
    # Points are measured from the middle of the chord, whose direction is `north`, `east`.
    lat, lon = (points[start, 0] + points[end, 0]) / 2, (points[start, 1] + points[end, 1]) / 2
    north, east = points[end, 0] - lat, (points[end, 1] - lon) * lon_scale
    half_deg = math.sqrt(north**2 + east**2)
    north, east = (north / half_deg, east / half_deg) if half_deg else (1.0, 0.0)
    farthest, widest_deg = 0, tolerance_deg
    for row in range(start + 1, end):
        y, x = points[unsigned(row), 0] - lat, (points[unsigned(row), 1] - lon) * lon_scale
        beside_deg, beyond_deg = abs(y * east - x * north), abs(y * north + x * east) - half_deg
        if beside_deg > widest_deg or beyond_deg > widest_deg:
            farthest, widest_deg = row, max(beside_deg, beyond_deg)
    return farthest
