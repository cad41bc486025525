"""The text of commands.md, from the help of the `routing` command. generate_api.py writes it."""

import inspect
import re
from collections import Counter
from typing import Any

import typer

from docs.markdown_tables import table
from routing.cli import app

OPENING = """# Commands

This page is generated from the help that `routing COMMAND --help` prints. Put quotes around an
address. [Results and errors](results.md) explains what is printed where, and the exit statuses.
"""

# An option that this many commands have is described once, at the end of the page.
_SHARED_BY = 6


def page() -> str:
    commands = typer.main.get_command(app).commands
    options = {name: _rows(command, "option") for name, command in commands.items()}
    counts = Counter(row for rows in options.values() for row in rows)
    shared = [row for row, count in counts.items() if count >= _SHARED_BY]
    summaries = [
        (f"[`{name}`](#routing-{name})", _escaped(command.get_short_help_str(200)))
        for name, command in commands.items()
    ]
    parts = [OPENING, table(["Command", "What it does"], summaries)]
    for name, command in commands.items():
        arguments = _rows(command, "argument")
        usage = " ".join([*(argument.strip("`") for argument, _ in arguments), "[OPTIONS]"])
        parts += [f"## routing {name}\n", f"```text\nrouting {name} {usage}\n```\n"]
        parts += [f"{_escaped(inspect.cleandoc(command.help))}\n"]
        rows = [*arguments, *(row for row in options[name] if row not in shared)]
        if rows:
            parts += [table(["Argument or option", "Meaning"], rows)]
        if names := [re.match(r"`([\w-]+)", row[0])[1] for row in options[name] if row in shared]:
            listed = ", ".join(f"`{option}`" for option in names)
            parts += [f"It also takes these [shared options](#shared-options): {listed}.\n"]
    return "\n".join([*parts, "## Shared options\n", table(["Option", "Meaning"], shared)])


def _rows(command: Any, kind: str) -> list[tuple[str, str]]:
    """The name and the help of each of a command's parameters of one kind: option or argument."""
    context = typer.Context(command)
    records = (
        parameter.get_help_record(context)
        for parameter in command.params
        if parameter.param_type_name == kind
    )
    # In the name of an argument, typer adds a type such as <str>, which tells a user nothing.
    type_hint = re.compile(r" <[\w\[\]]+>$")
    return [
        (f"`{type_hint.sub('', name)}`", _escaped(text)) for name, text in filter(None, records)
    ]


def _escaped(text: str) -> str:
    """Help is plain text, in which these characters must not be read as Markdown."""
    return re.sub(r"[*<]", r"\\\g<0>", text).replace("\b\n", "")
