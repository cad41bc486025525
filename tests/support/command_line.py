"""A fixture that runs the `routing` command in this process."""

import csv
import io
from typing import NamedTuple

import pytest

from routing.cli import main
from routing.support.progress import logger


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def cells(self):
        assert self.code == 0, self.err
        return list(csv.reader(io.StringIO(self.out, newline="")))

    @property
    def rows(self):
        header, *rows = self.cells
        return [dict(zip(header, row, strict=True)) for row in rows]

    def column(self, name):
        return [row[name] for row in self.rows]

    @property
    def refusal(self):
        assert (self.code, self.out) == (2, "")
        return self.err.splitlines()[-1]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run the command in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(logger, "handlers", [])

    def run(*words):
        with pytest.raises(SystemExit) as stop:
            main([str(word) for word in words])
        return Outcome(stop.value.code, *capsys.readouterr())

    return run
