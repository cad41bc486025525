"""Checking the files that a command is to write, before any work is done."""

from collections.abc import Sequence
from pathlib import Path

from routing.cli.options import NetworkOptions, UntimedChangeOptions
from routing.errors import InputError
from routing.storage.files import as_path, require_writable


def check_outputs(
    data: NetworkOptions,
    changes: UntimedChangeOptions | None,
    outputs: Sequence[Path | None],
    inputs: Sequence[Path | None] = (),
) -> None:
    """Refuse what would replace an input, or another output."""
    paths = [as_path(output).resolve() for output in outputs if output]
    for output in filter(None, outputs):
        require_writable(output, *inputs, *data.files, *(changes.files if changes else ()))
        if paths.count(as_path(output).resolve()) > 1:
            raise InputError(f"Two outputs are named {output}.", "Give each a name of its own.")
