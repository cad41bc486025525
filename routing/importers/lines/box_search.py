"""Finding the points in each of many boxes, without an object for each as shapely would need.

The points are sorted along a Z-order curve, on which every square of a quadtree is one range. A box
touches at most four of the squares that are just larger than itself.
"""

import numpy as np

from routing.support.arrays import Array, joined_ranges

_GRID_BITS = 24
# This holds each 12-bit number with a zero between every two bits, ready for interleaving.
_SPREAD = np.sum([(np.arange(1 << 12) >> bit & 1) << 2 * bit for bit in range(12)], axis=0)


class PointIndex:
    """Some points, as rows of x, y. There must be at least one."""

    def __init__(self, xy: Array) -> None:
        self._origin = xy.min(axis=0)
        self._scale = (2**_GRID_BITS - 1) / max(np.ptp(xy, axis=0).max(), 1e-9)
        codes = _z_order(*self._on_grid(xy))
        self._order = np.argsort(codes)
        self._codes = codes[self._order]
        self._x, self._y = xy[self._order].T.copy()

    def in_boxes(self, low: Array, high: Array) -> tuple[Array, Array]:
        """The indexes of every box and point in it, given rows of the boxes' opposite corners."""
        (west, south), (east, north) = self._on_grid(low), self._on_grid(high)
        level = np.frexp(np.maximum(east - west, north - south))[1].astype(np.int64)
        west, south, east, north = (side >> level for side in (west, south, east, north))
        is_wide, is_tall = east > west, north > south
        squares = [
            (np.arange(len(low)), west, south),
            (np.flatnonzero(is_wide), east, south),
            (np.flatnonzero(is_tall), west, north),
            (np.flatnonzero(is_wide & is_tall), east, north),
        ]
        pairs = []
        for boxes, x, y in squares:
            code, shift = _z_order(x[boxes], y[boxes]), 2 * level[boxes]
            start = self._codes.searchsorted(code << shift)
            counts = self._codes.searchsorted(code + 1 << shift) - start
            box, point = boxes.repeat(counts), joined_ranges(start, counts)
            for axis, values in enumerate((self._x, self._y)):
                value = values[point]
                inside = np.flatnonzero(
                    (low[:, axis][box] <= value) & (value <= high[:, axis][box])
                )
                box, point = box[inside], point[inside]
            pairs.append((box, self._order[point]))
        box, point = map(np.concatenate, zip(*pairs, strict=True))
        return box, point

    def _on_grid(self, xy: Array) -> list[Array]:
        scaled = ((xy[:, axis] - self._origin[axis]) * self._scale for axis in (0, 1))
        return [values.clip(0, 2**_GRID_BITS - 1).astype(np.int64) for values in scaled]


def _z_order(x: Array, y: Array) -> Array:
    spread_x, spread_y = (_SPREAD[axis >> 12] << 24 | _SPREAD[axis & 0xFFF] for axis in (x, y))
    return np.asarray(spread_x << 1 | spread_y)
