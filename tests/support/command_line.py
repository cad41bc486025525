"""A fixture that runs the `routing` command in this process."""

import csv
import io
from typing import NamedTuple

import pytest

from routing.cli import main
from routing.support.progress import logger


class Outcome(NamedTuple):
    """A command's exit code, and what it wrote to standard output and standard error."""

    code: int
    out: str
    err: str

    @property
    def cells(self):
        """The output of a successful command, read as CSV. The first row is the header."""
        assert self.code == 0, self.err
        return list(csv.reader(io.StringIO(self.out, newline="")))

    @property
    def rows(self):
        """Each row of the CSV output after the header, as a dict by column name."""
        header, *rows = self.cells
        return [dict(zip(header, row, strict=True)) for row in rows]

    def column(self, name):
        return [row[name] for row in self.rows]

    @property
    def refusal(self):
        """The message of a command that must have refused its input."""
        assert (self.code, self.out) == (2, "")
        return self.err.splitlines()[-1]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """`run(*words)` runs the command in an empty folder, and returns its `Outcome`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(logger, "handlers", [])

    def run(*words):
        with pytest.raises(SystemExit) as stop:
            main([str(word) for word in words])
        return Outcome(stop.value.code, *capsys.readouterr())

    return run
