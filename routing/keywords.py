"""What the keywords that most queries share may be."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any, TypeAlias

from routing.errors import InputError, quoted
from routing.support.arrays import Array

if TYPE_CHECKING:
    import pandas
    import shapely

    from routing.engine.executors import ThreadExecutor

Road: TypeAlias = "int | str | shapely.Geometry"
"""An OSM way id, a street's name or number, or a polygon or line in lon, lat."""
Roads: TypeAlias = "Road | Iterable[Road] | pandas.DataFrame | pandas.Series | pandas.Index"
RoadValues: TypeAlias = (
    "float | Sequence[float] | Array | Mapping[Road, float] | pandas.Series | pandas.DataFrame"
)

Moment: TypeAlias = str | datetime


def executor_for(client: Any) -> "ThreadExecutor":
    """What runs the blocks of a job: this machine, or a Dask cluster."""
    from routing.engine.executors import ThreadExecutor

    if client is None:
        return ThreadExecutor()
    if not hasattr(client, "register_plugin"):
        raise InputError(f"{quoted(client)} is not a dask.distributed.Client.")

    from routing.engine.cluster import ClusterExecutor

    return ClusterExecutor(client)
