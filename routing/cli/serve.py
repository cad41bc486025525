"""routing serve"""

from importlib.util import find_spec
from typing import Annotated

from typer import Option

from routing.cli.options import Data, with_option_groups
from routing.errors import InputError
from routing.osm.profiles import PROFILES

_EXTRA_MODULES = ("fastapi", "orjson", "uvicorn")
_SAMPLE_TRIP = ("Unioninkatu 34", "Fredrikinkatu 32")


@with_option_groups
def serve(
    data: Data,
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes a free one.")] = 5000,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Where to listen. 0.0.0.0 lets other machines in.")
    ] = "127.0.0.1",
    allow_origin: Annotated[
        list[str] | None,
        Option(metavar="URL", help="A web site that may use the API, or * for all. Repeatable."),
    ] = None,
    workers: Annotated[
        int, Option(metavar="N", min=1, max=256, help="Processes. They share the network's memory.")
    ] = 1,
) -> None:
    """Serve an interactive map, and an HTTP API that OSRM's clients can use."""
    if not all(map(find_spec, _EXTRA_MODULES)):
        raise InputError("The server needs an extra: pip install 'osm-routing[server]'.")
    from routing.server import listen
    from routing.server.routers import Source

    is_sample = data.osm is None and data.region is None and data.place is None
    source = Source(data.load, _profiles(data), _SAMPLE_TRIP if is_sample else None)
    listen.serve(source, host, port, allow_origin or [], workers, _announce)


def _profiles(data: Data) -> tuple[str, ...]:
    """A saved network or an imported graph holds the roads of one profile only."""
    from routing.storage.container import is_container
    from routing.storage.files import existing_file

    file = data.osm and existing_file(data.osm)
    if file and (is_container(file) or file.suffix.lower() == ".graphml"):
        return ()
    return tuple(PROFILES)


def _announce(url: str) -> None:
    print(f"Serving on {url} (Ctrl-C stops it)", flush=True)
