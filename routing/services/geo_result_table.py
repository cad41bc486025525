"""Results that are GeoDataFrames. They stand apart because GeoPandas is slow to import."""

from typing import ClassVar

import geopandas

from routing.services.result_table import ResultTable


class GeoResultFrame(ResultTable, geopandas.GeoDataFrame):  # type: ignore[misc]
    _metadata: ClassVar[list[str]] = [*geopandas.GeoDataFrame._metadata, "_details"]

    def to_frame(self) -> geopandas.GeoDataFrame:
        """The same rows, as a plain GeoDataFrame."""
        return geopandas.GeoDataFrame(self)
