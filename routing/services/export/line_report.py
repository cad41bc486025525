"""`Router.line_report`: what was made of a user's lines, and how they hang together."""

from dataclasses import dataclass, field
from typing import Any

import geopandas

from routing.engine.network_view import DataSource, NetworkView
from routing.errors import InputError
from routing.io.gis.writing import write_features
from routing.storage.files import FilePath, require_writable
from routing.support.sphere import E7


@dataclass(frozen=True)
class LineReport:
    """How a network of lines was read, and how its open roads hung together when it was loaded."""

    columns: dict[str, list[str]]
    """The columns that were used, under the keywords that name them, such as "oneway"."""
    part_count: int
    """How many parts the roads form, with no road from one to another."""
    largest_part_share: float
    """The share of the roads' length that is in the largest part, from 0 to 1."""
    one_way_trap_share: float
    """The share that is in the largest part, but has no way in or out for one-way streets."""
    tolerance_m: float
    """Ends this close to a line were joined to it."""
    near_miss_limit_m: float
    """A dead end this close to a line that it does not join is a near miss."""
    near_misses: geopandas.GeoDataFrame = field(repr=False, compare=False)
    """A point in lon, lat for each, the closest first.

    `feature` and `other_feature` are the index of the line that ends and of the one that it misses,
    `gap_m` is the distance, and `joins_parts` says whether the two are in separate parts.
    """
    notices: list[str]
    """All that was said on loading."""
    _source: DataSource = field(repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """The attributes as values that JSON can hold. Each near miss has a `lat` and a `lon`."""
        points = self.near_misses
        rows = points.drop(columns="geometry").assign(lat=points.geometry.y, lon=points.geometry.x)
        figures = {name: value for name, value in vars(self).items() if name != "_source"}
        return figures | {"near_misses": rows.to_dict("records")}

    def save(self, path: FilePath) -> None:
        """Write the near misses as points, whole or not at all.

        Args:
            path: A name that ends in .gpkg or .geojson.

        Raises:
            InputError: The suffix is another, or the file cannot or must not be replaced.
            StorageError: The disk is full or failing.
        """
        require_writable(path, self._source.path)
        write_features(self.near_misses, path, self._source.credit)


def line_report(view: NetworkView) -> LineReport:
    if not (feature_columns := view.feature_columns):
        raise InputError(
            "This network was not made from GIS lines, so it has no report on them.",
            "Load a Shapefile, a GeoPackage, GeoJSON or GeoParquet, or use Router.from_lines.",
        )
    features = feature_columns.features
    figures = features.connectivity._asdict()
    misses = figures.pop("near_misses")

    def labels(rows: Any) -> Any:
        index = feature_columns.of_rows(rows).iloc[:, : features.index_count]
        if features.index_count == 1 and index.dtypes.iloc[0].kind in "iuf":
            return index.iloc[:, 0]
        return [", ".join(map(str, row)) for row in index.itertuples(index=False)]

    points = geopandas.GeoDataFrame(
        {
            "feature": labels(misses["row"]),
            "other_feature": labels(misses["other_row"]),
            "gap_m": misses["gap_m"].astype(float).round(2),
            "joins_parts": misses["joins_parts"],
        },
        geometry=geopandas.points_from_xy(misses["lon_e7"] / E7, misses["lat_e7"] / E7),
        crs=4326,
    )
    return LineReport(
        columns={role: list(names) for role, names in features.columns.items()},
        near_misses=points,
        notices=list(features.notices),
        _source=view.source,
        **figures,
    )
