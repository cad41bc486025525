"""The command `routing serve`."""

from importlib.util import find_spec
from typing import Annotated

from typer import Option

from routing.cli.options import NetworkOptions, with_option_groups
from routing.errors import InputError
from routing.profiles.profile import PROFILES

_SERVER_PACKAGES = ("fastapi", "httptools", "orjson", "uvicorn")
_SAMPLE_TRIP = ("Unioninkatu 34", "Fredrikinkatu 32")


@with_option_groups
def serve(
    data: NetworkOptions,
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

    The files of speeds, speed limits, costs and new roads are read again whenever they change.
    """
    missing = [name for name in _SERVER_PACKAGES if not find_spec(name)]
    if missing:
        raise InputError(
            f"The server needs an extra, since it lacks {', '.join(missing)}.",
            "Run: pip install 'osm-routing[server]'.",
        )
    from routing.server.processes import launch
    from routing.server.processes.reloading import ChangeFiles

    is_sample = data.network is None and data.region is None and data.place is None
    served = launch.ServedData(
        data.load_unchanged,
        data.adjusted_profile(),
        data.metric,
        _profiles(data),
        _SAMPLE_TRIP if is_sample else None,
        ChangeFiles(data.change_files, data.read_changes) if data.change_files else None,
    )
    launch.serve(served, host, port, allow_origin or [], workers, _announce)


def _profiles(data: NetworkOptions) -> tuple[str, ...]:
    """The profiles that can be built. A saved network or an imported graph has only its own."""
    from routing.io.sources import NetworkSource

    suits_any = not data.network or NetworkSource.at(data.network).suits_any_profile
    return tuple(PROFILES) if suits_any else ()


def _announce(url: str) -> None:
    print(f"Serving on {url} (Ctrl-C stops it)", flush=True)
