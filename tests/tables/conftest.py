import csv
import io
from typing import NamedTuple

import pytest

import routing
from routing.cli import main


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


@pytest.fixture(scope="session")
def router():
    return routing.Router.sample()


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run the command in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        with pytest.raises(SystemExit) as stop:
            main(list(words))
        return Outcome(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def batch(run, tmp_path):
    """Run `routing batch` on a file, in.csv, with this content."""

    def batch(content, *words):
        data = content if isinstance(content, bytes) else content.encode()
        (tmp_path / "in.csv").write_bytes(data)
        return run("batch", "in.csv", *words)

    return batch
