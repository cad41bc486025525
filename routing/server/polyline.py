"""Lines for replies: simplified, and in Google's encoded polyline format."""

import math

import numpy as np

from routing.support.arrays import Array
from routing.support.jit import inline, kernel, signed, unsigned

_MOST_BYTES_PER_POINT = 12  # two differences of up to 30 bits, in groups of 5
_OFFSET, _MORE = 63, 32  # a character is 63 + five bits, and + 32 unless it ends a number
_SPACE = ord(" ")  # which no polyline holds
_TOLERANCE_SHARE = 1 / 1500  # about a pixel, when the whole line fills a screen
_LEAST_TOLERANCE_DEG = 0.000005  # half a metre


def encode(points: Array, digits: int) -> str:
    """`points` are rows of lat, lon."""
    text = np.empty(_MOST_BYTES_PER_POINT * len(points), np.uint8)
    return text[: _write_encoded(points, 10.0**digits, text)].tobytes().decode()


def encode_parts(points: Array, rows: list[int], digits: int) -> list[str]:
    """A line from each of these ascending rows to the next. Each has two points or more."""
    text = np.empty((_MOST_BYTES_PER_POINT + 1) * (rows[-1] - rows[0] + 2 * len(rows)), np.uint8)
    length = _write_parts(points, np.array(rows), 10.0**digits, text)
    return text[:length].tobytes().decode().split()


def decode(text: str, digits: int) -> list[tuple[float, float]]:
    """Pairs of lat, lon. Raises ValueError if the text is no polyline."""
    numbers, bits, shift = [0, 0], 0, 0
    for byte in text.encode():
        group = byte - _OFFSET
        if not 0 <= group < 2 * _MORE or shift > 30:
            raise ValueError("not a polyline")
        bits, shift = bits | group % _MORE << shift, shift + 5
        if group < _MORE:
            numbers.append(numbers[-2] + (~(bits >> 1) if bits & 1 else bits >> 1))
            bits = shift = 0
    if shift:
        raise ValueError("a polyline that is cut short")
    degrees = [number / 10**digits for number in numbers[2:]]
    return list(zip(degrees[::2], degrees[1::2], strict=True))


def simplified(points: Array) -> Array:
    """The points that matter in a view of the whole line."""
    kept = np.empty_like(points)
    return kept[: _write_simplified(points, np.empty(len(points), np.int64), kept)]


@kernel
def _write_encoded(points: Array, scale: float, text: Array) -> int:
    length, last_lat, last_lon = signed(0), signed(0), signed(0)
    for row in range(len(points)):
        lat, lon = signed(np.rint(points[row, 0] * scale)), signed(np.rint(points[row, 1] * scale))
        length = _write_change(lat - last_lat, text, length)
        length = _write_change(lon - last_lon, text, length)
        last_lat, last_lon = lat, lon
    return length


@inline
def _write_change(change: int, text: Array, length: int) -> int:
    bits = change << 1 ^ change >> 63  # twice the size, with the sign in the last bit
    while bits >= _MORE * _MORE:
        text[unsigned(length)] = _OFFSET + _MORE + (bits & _MORE - 1)
        length, bits = length + 1, bits >> 5
    # Most need one character or two, at random, so a branch would often be guessed wrong.
    has_two = signed(bits >= _MORE)
    text[unsigned(length)] = _OFFSET + _MORE * has_two + (bits & _MORE - 1)
    text[unsigned(length + has_two)] = _OFFSET + (bits >> 5 * has_two)
    return length + 1 + has_two


@kernel
def _write_parts(points: Array, rows: Array, scale: float, text: Array) -> int:
    length = 0
    for part in range(len(rows) - 1):
        length += _write_encoded(points[rows[part] : rows[part + 1] + 1], scale, text[length:])
        if rows[part] == rows[part + 1]:
            text[length], text[length + 1], length = _OFFSET, _OFFSET, length + 2
        text[length], length = _SPACE, length + 1
    return length


@kernel
def _write_simplified(points: Array, ends: Array, kept: Array) -> int:
    """Douglas and Peucker's method. `ends` is the stack of points that are yet to be reached."""
    shrink = math.cos(math.radians(points[0, 0]))
    extent_deg = 0.0
    for row in range(len(points)):
        north_deg, east_deg = points[row, 0] - points[0, 0], points[row, 1] - points[0, 1]
        east_deg = min(abs(east_deg), 360 - abs(east_deg))
        extent_deg = max(extent_deg, max(abs(north_deg), east_deg * shrink))
    tolerance_deg = max(_LEAST_TOLERANCE_DEG, extent_deg * _TOLERANCE_SHARE)

    kept[0, 0], kept[0, 1] = points[0, 0], points[0, 1]
    ends[0] = len(points) - 1
    start, depth, count = 0, min(1, len(points) - 1), 1
    while depth:
        end = ends[depth - 1]
        farthest = _farthest(points, start, end, shrink, tolerance_deg)
        if farthest:
            ends[depth] = farthest
            depth += 1
        else:
            kept[count, 0], kept[count, 1] = points[end, 0], points[end, 1]
            start, depth, count = end, depth - 1, count + 1
    return count


@inline
def _farthest(points: Array, start: int, end: int, shrink: float, tolerance_deg: float) -> int:
    """The point between two that lies farthest beside their chord or beyond it. 0 if all are near.

    `shrink` is the length of a degree of longitude, in those of latitude.
    """
    lat, lon = (points[start, 0] + points[end, 0]) / 2, (points[start, 1] + points[end, 1]) / 2
    north, east = points[end, 0] - lat, (points[end, 1] - lon) * shrink
    half_deg = math.sqrt(north**2 + east**2)
    north, east = (north / half_deg, east / half_deg) if half_deg else (1.0, 0.0)
    farthest, widest_deg = 0, tolerance_deg
    for row in range(start + 1, end):
        y, x = points[unsigned(row), 0] - lat, (points[unsigned(row), 1] - lon) * shrink
        beside_deg, beyond_deg = abs(y * east - x * north), abs(y * north + x * east) - half_deg
        if beside_deg > widest_deg or beyond_deg > widest_deg:
            farthest, widest_deg = row, max(beside_deg, beyond_deg)
    return farthest
