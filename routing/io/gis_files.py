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
    """Write a GeoDataFrame as GeoJSON or GeoPackage, whole or not at all, with OSM's credit."""
    from pyogrio.errors import DataLayerError, DataSourceError

    driver = feature_driver(path)
    if driver == "GPX":
        raise InputError(f"{path}: GPX holds only routes. End the name in .geojson or .gpkg.")
    # The standard has no crs member, cuts shapes at longitude 180, and fixes which way rings run.
    options = {"RFC7946": "YES", "COORDINATE_PRECISION": 9} if driver == "GeoJSON" else {}
    with replacing(path) as draft:
        try:
            frame.assign(credit=OSM_CREDIT).to_file(draft, driver, layer="features", **options)
        except (DataLayerError, DataSourceError) as error:
            raise OSError(str(error)) from error


def areas_as_geojson(areas: Any) -> dict[str, Any]:
    """A GeoDataFrame of polygons as a FeatureCollection of RFC 7946, like the files."""
    import shapely
    from shapely.affinity import translate

    def within_180(area: Any) -> Any:
        if area.is_empty or -180 <= area.bounds[0] <= area.bounds[2] <= 180:
            return area
        world = shapely.box(-180, -90, 180, 90)
        cuts = [translate(area, shift_deg).intersection(world) for shift_deg in (-360, 0, 360)]
        return shapely.MultiPolygon([part for part in shapely.get_parts(cuts) if part.area])

    shapes = shapely.orient_polygons([within_180(area) for area in areas.geometry])
    return dict(areas.set_geometry(shapes, crs=areas.crs).to_geo_dict(drop_id=True))
