"""The places in a router's OSM file that have some tags, such as all its pharmacies."""

import geopandas

from routing.errors import InputError
from routing.importers.osm.places import read_places
from routing.io.sources import NetworkSource


def tagged_places(
    source: NetworkSource | None, tags: list[str], columns: list[str]
) -> geopandas.GeoDataFrame:
    """Read them from the file, which must still be as it was when the network was built."""
    if not (source and source.is_osm):
        raise InputError(
            "Places come from an OSM file, and a saved network, a graph or lines have none."
        )
    source.require_unchanged()
    with source.osm_file() as file:
        return read_places(file, tags, columns)
