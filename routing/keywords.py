"""What the keywords that most queries share may be."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any, TypeAlias

from routing.arrays import Array
from routing.errors import InputError, quoted

if TYPE_CHECKING:
    import pandas
    import shapely

    from routing.query.workers import Threads

Road: TypeAlias = "int | str | shapely.Geometry"
"""An OSM way id, a street's name or number, or a polygon or line in lon, lat."""
Roads: TypeAlias = "Road | Iterable[Road] | pandas.DataFrame | pandas.Series | pandas.Index"
RoadValues: TypeAlias = (
    "float | Sequence[float] | Array | Mapping[Road, float] | pandas.Series | pandas.DataFrame"
)

Moment: TypeAlias = str | datetime


def workers_of(client: Any) -> "Threads":
    """What runs the blocks of a job: this machine, or a Dask cluster."""
    from routing.query.workers import Threads

    if client is None:
        return Threads()
    if not hasattr(client, "register_plugin"):
        raise InputError(f"{quoted(client)} is not a dask.distributed.Client.")

    from routing.query.cluster import Cluster

    return Cluster(client)
