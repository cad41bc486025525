"""What differs on Windows and on an Intel Mac, as far as it can be simulated."""

import locale
import os
import stat
import sys
import tomllib
from pathlib import Path

import osmium
import pytest
from packaging.requirements import Requirement

from routing.errors import InputError
from routing.importers.osm.reader import open_osm
from routing.storage import files
from tests.support.drawings import Drawing

ROAD = """<osm version="0.6"><node id="1" lat="0" lon="0"/><node id="2" lat="0" lon="0.01"/>
<way id="7"><nd ref="1"/><nd ref="2"/><tag k="highway" v="primary"/></way></osm>"""


@pytest.mark.parametrize(("name", "scratch"), [("Zürich.osm", "temp"), ("town.osm", "Jürgen")])
def test_osmium_opens_files_under_a_utf8_locale_on_windows(tmp_path, monkeypatch, name, scratch):
    locales, locales_at_opening = ["English_United States.1252"], []

    def set_locale(_, value=None):
        locales.extend([] if value is None else [value])
        return locales[-1]

    def recording(opener):
        def record(*arguments, **keywords):
            locales_at_opening.append(locales[-1])
            return opener(*arguments, **keywords)

        return record

    (tmp_path / name).write_text(ROAD)
    (tmp_path / scratch).mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / scratch))
    monkeypatch.setattr(files, "_IS_WINDOWS", True)
    monkeypatch.setattr(locale, "setlocale", set_locale)
    monkeypatch.setattr(osmium.io, "Reader", recording(osmium.io.Reader))
    monkeypatch.setattr(osmium, "SimpleWriter", recording(osmium.SimpleWriter))
    with open_osm(tmp_path / name) as osm:
        assert osm.ways(["highway"]).ids.tolist() == [7]
    assert set(locales_at_opening) == {".UTF-8"}
    assert locales[-1] == locales[0]


def test_a_draft_inherits_no_private_permissions(tmp_path, monkeypatch):
    """Windows gives a folder that is made with mode 0o700 a private list, which files inherit."""
    modes, make_folder = [], os.mkdir
    monkeypatch.setattr(
        os, "mkdir", lambda path, mode=0o777: (modes.append(mode), make_folder(path, mode))
    )
    with files.replacing(tmp_path / "out.csv") as draft:
        draft.write_text("a")
        assert sys.platform == "win32" or stat.S_IMODE(draft.parent.stat().st_mode) == 0o700
    assert modes == [0o777]
    assert [path.name for path in tmp_path.iterdir()] == ["out.csv"]


@pytest.mark.parametrize(
    ("system", "machine", "has_pyvrp"),
    [("darwin", "x86_64", False), ("darwin", "arm64", True), ("linux", "x86_64", True)],
)
def test_only_an_intel_mac_installs_without_pyvrp(system, machine, has_pyvrp):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    environment = {"sys_platform": system, "platform_machine": machine}
    names = {
        requirement.name
        for requirement in map(Requirement, project["dependencies"])
        if not requirement.marker or requirement.marker.evaluate(environment)
    }
    assert ("pyvrp" in names) == has_pyvrp


def test_without_pyvrp_only_the_tours_that_need_it_are_refused(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyvrp", None)
    drawing = Drawing("a-1-2-3-4-b", {"ab": ""})
    router, stops = drawing.router(tmp_path), [drawing[mark] for mark in "1324"]
    assert router.tour(stops, end="last").order == [0, 2, 1, 3]
    with pytest.raises(InputError, match="needs PyVRP"):
        router.tour(stops, vehicles=2, capacity=2)
