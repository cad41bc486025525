"""The `routing` command: options in, text and files out.

`main` runs it, and turns errors into exit statuses. Each subcommand is a function in the module of
its name; `route.py` is a good one to read first. The options that several share are in
`options.py`, `analysis.py` and the `*_options.py`, and `table_jobs/` works through tables.

A subcommand imports what it needs only when it runs, so that help is instant.
"""

import atexit
import gc
import logging
import re
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from threading import current_thread, main_thread
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from routing.cli import (
    accessibility,
    assign,
    batch,
    best_sites,
    betweenness,
    cache,
    check_lines,
    compare,
    compile,
    costs,
    departures,
    flows,
    geocode,
    isochrone,
    match,
    matrix,
    maze,
    nearest_of,
    places,
    prepare,
    route,
    serve,
    tour,
)
from routing.cli.output import PrintableFormatter, RepeatedNoticeFilter
from routing.errors import InputError, RoutingError, ServiceError, StorageError
from routing.support.progress import logger

# Exit statuses.
_NO_ANSWER, _BAD_INPUT, _OUTSIDE_FAULT = 1, 2, 3
_BY_SIGNAL = 128  # shells add the signal's number to this
_OBJECTS_BETWEEN_COLLECTIONS = 50_000

_COMMANDS: dict[str, list[Any]] = {
    "One trip or place": [
        compile.with_background_warm_up(route.route, "searching", "directions", "drawing"),
        departures.departures,
        geocode.geocode,
        isochrone.isochrone,
        costs.costs_from,
        costs.costs_to,
    ],
    "Tables of trips": [batch.batch, matrix.matrix, tour.tour, match.match],
    "Analysis": [
        places.places,
        nearest_of.nearest_of,
        accessibility.accessibility,
        best_sites.best_sites,
        flows.flows,
        assign.assign,
        betweenness.betweenness,
    ],
    "Studying the algorithms": [
        compile.with_background_warm_up(compare.compare, "preparing", "ch"),
        maze.maze,
    ],
    "Setting up and serving": [
        prepare.prepare,
        check_lines.check_lines,
        compile.compile,
        cache.cache,
        compile.with_background_warm_up(serve.serve, "nearest-road", "directions", "polylines"),
    ],
}


class _CommandsUnderHeadings(TyperGroup):
    """Lists the commands under headings. typer's own panels would import rich, which is slow."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for heading, functions in _COMMANDS.items():
            names = map(_name_of, functions)
            rows = [
                (name.ljust(width), self.commands[name].get_short_help_str(200)) for name in names
            ]
            with formatter.section(heading):
                formatter.write_dl(rows)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(version("osm-routing"))
        raise typer.Exit


def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version and exit.")
    ] = False,
) -> None:
    pass


def _name_of(command: Any) -> str:
    return str(command.__name__).replace("_", "-")


def _app_with(commands: Iterable[Any]) -> typer.Typer:
    new_app = typer.Typer(
        cls=_CommandsUnderHeadings,
        help="Routes between addresses on OpenStreetMap data.",
        epilog="Name your data with --network FILE, and put quotes around addresses. "
        "Exit status: 0; 1 if there is no answer; 2 for bad input; 3 if a server, the disk or "
        "the memory failed.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    new_app.callback()(_options)
    for command in commands:
        new_app.command()(command)
    return new_app


app = _app_with(chain(*_COMMANDS.values()))


def _app_for(words: list[str]) -> typer.Typer:
    """Setting up the options of all commands takes a tenth of the time of a quick one."""
    named = [command for command in chain(*_COMMANDS.values()) if [_name_of(command)] == words[:1]]
    return _app_with(named) if named else app


@contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    """Make SIGTERM act as Ctrl-C does, so that drafts are removed. Its exit status stays."""
    if current_thread() is not main_thread() or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    is_terminated = False

    def interrupt(*_: object) -> None:
        nonlocal is_terminated
        is_terminated = True
        raise KeyboardInterrupt

    signal.signal(signal.SIGTERM, interrupt)
    try:
        yield
    except SystemExit as ending:
        if is_terminated and ending.code == _BY_SIGNAL + signal.SIGINT:
            ending.code = _BY_SIGNAL + signal.SIGTERM
        raise
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


@_unwinding_on_sigterm()
def main(arguments: list[str] | None = None) -> None:
    """Run the command with these words, or else those of the command line, and exit."""
    # numba and pandas make many objects that last. Searching them for garbage would take a tenth
    # of a second while they are imported, and as long again on leaving.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    words = sys.argv[1:] if arguments is None else arguments
    handler = logging.StreamHandler()
    handler.setFormatter(PrintableFormatter())
    handler.addFilter(RepeatedNoticeFilter())
    logger.handlers = [handler]
    try:
        # The space keeps a southern latitude, such as -23.55,-46.63, from reading as an option.
        words = [f" {word}" if re.match(r"-[\d.]", word) else word for word in words]
        _app_for(words)(words, "routing")
    except RoutingError as error:
        logger.error("Error: %s", error)
        if isinstance(error, ServiceError | StorageError):
            sys.exit(_OUTSIDE_FAULT)
        sys.exit(_BAD_INPUT if isinstance(error, InputError) else _NO_ANSWER)
    except MemoryError:
        logger.error("Error: out of memory. Use a smaller extract, or a smaller job.")
        sys.exit(_OUTSIDE_FAULT)
