"""routing serve"""

from importlib.util import find_spec
from typing import Annotated

from typer import Option

from routing.cli.options import Data, with_option_groups
from routing.errors import InputError
from routing.profiles.profile import PROFILES

_NEEDS_EXTRA = "The server needs an extra: pip install 'osm-routing[server]'."
_SAMPLE_TRIP = ("Unioninkatu 34", "Fredrikinkatu 32")


@with_option_groups
def serve(
    data: Data,
    port: Annotated[
        int | None,
        Option(metavar="N", min=0, max=65535, help="Default: 5000, or the next free one. 0: any."),
    ] = None,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Where to listen. 0.0.0.0 lets other machines in.")
    ] = "127.0.0.1",
    allow_origin: Annotated[
        list[str] | None,
        Option(metavar="URL", help="A web site that may use the API, or * for all. Repeatable."),
    ] = None,
    workers: Annotated[
        int | None, Option(metavar="N", min=1, max=256, help="Processes. Default: one per core.")
    ] = None,
) -> None:
    """Serve an interactive map, and an HTTP API that OSRM's clients can use.

    The files of --speeds, --costs and --add are read again whenever they change.
    """
    if not find_spec("fastapi"):  # which only the workers import
        raise InputError(_NEEDS_EXTRA)
    try:
        from routing.server import listen
        from routing.server.reloading import ChangeFiles
    except ImportError as error:  # as with a uvicorn that is old, or lacks its own extra
        raise InputError(f"{_NEEDS_EXTRA} ({error})") from None

    is_sample = data.osm is None and data.region is None and data.place is None
    offer = listen.Offer(
        data.load_unchanged,
        data.adjusted_profile(),
        data.metric,
        _profiles(data),
        _SAMPLE_TRIP if is_sample else None,
        ChangeFiles(data.change_files, data.read_changes) if data.change_files else None,
    )
    listen.serve(offer, host, port, allow_origin or [], workers, _announce)


def _profiles(data: Data) -> tuple[str, ...]:
    """A saved network or an imported graph holds the roads of one profile only."""
    from routing.io.sources import Source

    return () if data.osm and not Source.at(data.osm).is_osm else tuple(PROFILES)


def _announce(url: str) -> None:
    print(f"Serving on {url} (Ctrl-C stops it)", flush=True)
