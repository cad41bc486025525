"""The `routing` command. Each subcommand imports what it needs, so that help is instant."""

import atexit
import gc
import logging
import re
import sys
from typing import Annotated

import typer

from routing.cli import (
    batch,
    compare,
    geocode,
    isochrone,
    match,
    matrix,
    maze,
    prepare,
    route,
    serve,
    studies,
    tour,
)
from routing.cli.output import Printable
from routing.errors import InputError, RoutingError, ServiceError, StorageError
from routing.progress import logger

_NO_ANSWER, _BAD_INPUT, _OUTSIDE_FAULT = 1, 2, 3

app = typer.Typer(
    help="Routes between addresses on OpenStreetMap data.",
    epilog="Name your data with --osm FILE, and put quotes around addresses. "
    "Exit status: 0; 1 if there is no answer; 2 for bad input; 3 if a server, the disk or "
    "the memory failed.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    route.route,
    geocode.geocode,
    prepare.prepare,
    compare.compare,
    maze.maze,
    batch.batch,
    matrix.matrix,
    isochrone.isochrone,
    match.match,
    tour.tour,
    studies.places,
    studies.nearest_of,
    studies.accessibility,
    studies.flows,
    serve.serve,
):
    app.command()(command)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(version("osm-routing"))
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version and exit.")
    ] = False,
) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    atexit.register(gc.freeze)  # or leaving takes 90 ms, to collect numba's objects
    words = sys.argv[1:] if arguments is None else arguments
    handler = logging.StreamHandler()
    handler.setFormatter(Printable())
    logger.handlers = [handler]
    try:
        # The space keeps a southern latitude, such as -23.55,-46.63, from reading as an option.
        app([f" {word}" if re.match(r"-[\d.]", word) else word for word in words], "routing")
    except RoutingError as error:
        logger.error("Error: %s", error)
        if isinstance(error, ServiceError | StorageError):
            sys.exit(_OUTSIDE_FAULT)
        sys.exit(_BAD_INPUT if isinstance(error, InputError) else _NO_ANSWER)
    except MemoryError:
        logger.error("Error: out of memory. Use a smaller extract, or a smaller job.")
        sys.exit(_OUTSIDE_FAULT)
