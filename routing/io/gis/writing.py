"""Writing features as a GeoPackage or as GeoJSON."""

from collections.abc import Sequence
from typing import Any

from routing.errors import InputError
from routing.io.gis.suffixes import feature_driver
from routing.storage.files import FilePath, replacing


def write_features(
    frame: Any, path: FilePath, credit: str | None, notes: Sequence[str] = ()
) -> None:
    """Write a GeoDataFrame as GeoJSON or GeoPackage, whole or not at all.

    The `credit` becomes a column, and the `notes` become the lines of the layer's description.
    """
    from pyogrio.errors import DataLayerError, DataSourceError

    driver = feature_driver(path)
    if driver == "GPX":
        raise InputError(f"{path}: GPX holds only routes.", "End the name in .geojson or .gpkg.")
    # The standard has no crs member, cuts shapes at longitude 180, and fixes which way rings run.
    options = {"RFC7946": "YES", "COORDINATE_PRECISION": 9} if driver == "GeoJSON" else {}
    if notes:
        options["DESCRIPTION"] = "\n".join(notes)
    with replacing(path) as draft:
        try:
            credited = frame.assign(credit=credit) if credit else frame
            credited.to_file(draft, driver, layer="features", **options)
        except (DataLayerError, DataSourceError) as error:
            raise OSError(str(error)) from error


def areas_as_geojson(areas: Any) -> dict[str, Any]:
    """A GeoDataFrame of polygons as a FeatureCollection of RFC 7946, like the files."""
    import shapely
    from shapely.affinity import translate

    def cut_at_antimeridian(area: Any) -> Any:
        if area.is_empty or -180 <= area.bounds[0] <= area.bounds[2] <= 180:
            return area
        world = shapely.box(-180, -90, 180, 90)
        cuts = [translate(area, shift_deg).intersection(world) for shift_deg in (-360, 0, 360)]
        return shapely.MultiPolygon([part for part in shapely.get_parts(cuts) if part.area])

    shapes = shapely.orient_polygons([cut_at_antimeridian(area) for area in areas.geometry])
    return dict(areas.set_geometry(shapes, crs=areas.crs).to_geo_dict(drop_id=True))
