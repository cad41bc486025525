"""Tables of lines that are drawn in metres from a point in Helsinki."""

import geopandas
import pyproj
import shapely

# Near its centre, a unit of this projection is a true metre.
LOCAL = pyproj.CRS("+proj=aeqd +lat_0=60.17 +lon_0=24.94 +datum=WGS84")
_TO_DEGREES = pyproj.Transformer.from_crs(LOCAL, 4326, always_xy=True)


def streets(*lines, index=None, crs=LOCAL, **columns):
    """A GeoDataFrame of shapes, or of lines that are given as lists of x, y."""
    shapes = [shapely.LineString(line) if isinstance(line, list) else line for line in lines]
    frame = geopandas.GeoDataFrame(columns, geometry=shapes, crs=crs)
    return frame if index is None else frame.set_axis(index)


def at(x, y):
    """The lat and lon of a point."""
    return _TO_DEGREES.transform(x, y)[::-1]


def block(**columns):
    """Four streets round a block of 300 m by 200 m, drawn anticlockwise from the south-west."""
    corners = [(0, 0), (300, 0), (300, 200), (0, 200), (0, 0)]
    return streets(*([corners[side], corners[side + 1]] for side in range(4)), **columns)
