"""Which GIS files can be read and written. The command needs this before it prints its help."""

from routing.storage.files import FilePath, require_suffix

GIS_SUFFIXES = ".gpkg", ".geojson", ".json", ".geojsonl", ".shp", ".zip", ".gpx", ".kml", ".fgb"
"""The files that can be read."""

_OUTPUT_DRIVERS = {".geojson": "GeoJSON", ".json": "GeoJSON", ".gpx": "GPX", ".gpkg": "GPKG"}


def feature_driver(path: FilePath) -> str:
    """GDAL's name for the format of an output. A name with an unknown suffix is refused."""
    return _OUTPUT_DRIVERS[require_suffix(path, _OUTPUT_DRIVERS)]
