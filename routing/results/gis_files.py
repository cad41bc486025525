"""The files that GIS programs and GPS devices read and write."""

from typing import Any

from routing.errors import InputError
from routing.storage.files import FilePath, existing_file, replacing, require_suffix

OSM_CREDIT = "© OpenStreetMap contributors (ODbL)"

SHAPE_SUFFIXES = (".geojson", ".json", ".gpkg", ".shp", ".kml", ".gpx", ".zip")

_DRIVERS = {".geojson": "GeoJSON", ".json": "GeoJSON", ".gpx": "GPX", ".gpkg": "GPKG"}


def feature_driver(path: FilePath) -> str:
    return _DRIVERS[require_suffix(path, _DRIVERS)]


def read_features(path: FilePath) -> Any:
    """The GeoDataFrame in a GeoJSON, GeoPackage or other GIS file, in lon, lat."""
    import geopandas
    from pyogrio.errors import DataLayerError, DataSourceError

    try:
        frame = geopandas.read_file(existing_file(path))
        return frame.to_crs(4326) if frame.crs else frame
    except (DataLayerError, DataSourceError, AttributeError):
        raise InputError(f"{path} holds no shapes. Give GeoJSON or a GeoPackage.") from None


def write_features(frame: Any, path: FilePath) -> None:
    """Write a GeoDataFrame whole or not at all, with OSM's credit."""
    from pyogrio.errors import DataLayerError, DataSourceError

    driver, layer = feature_driver(path), "features"
    frame = frame.assign(credit=OSM_CREDIT)
    if driver == "GPX":
        frame, layer = _as_tracks(frame, path), "tracks"
    with replacing(path) as draft:
        try:
            frame.to_file(draft, driver=driver, layer=layer, promote_to_multi=driver == "GPX")
        except (DataLayerError, DataSourceError) as error:
            raise OSError(str(error)) from error


def _as_tracks(routes: Any, path: FilePath) -> Any:
    """GPX has fixed fields, and longitudes within 180."""
    import shapely

    from routing.sphere import signed_deg

    if (routes.geom_type != "LineString").any():
        raise InputError(f"{path}: GPX holds only routes. End the name in .geojson or .gpkg.")
    tracks = routes.assign(name=routes["origin"] + " to " + routes["target"], src=routes["credit"])
    tracks = tracks.set_geometry(
        shapely.transform(routes.geometry.array, signed_deg), crs=routes.crs
    )
    return tracks[["name", "src", "geometry"]]
