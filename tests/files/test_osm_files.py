"""The same small town, written in the ways that OSM files really come."""

import bz2
import copy
import gzip
import random
from itertools import chain
from xml.etree.ElementTree import Element

import osmium
import pytest

from routing import InputError, Router
from tests.support.drawings import Drawing, write_osm

TOWN = Drawing(
    "e-1-a-x-b-2-f\n    g---h\n    d---c",
    {
        "ea": "",
        "bf": "",
        "axb": "",
        "ag": "",
        "gd": "",
        "bhc": "",
        "gh": "",
        "dc": "name='Gäßli, 5%'",
    },
    {"x": "barrier=bollard"},
    ["no_left_turn ag g gh"],
)


def assert_is_the_town(file):
    """The route goes round the bollard and the banned turn, so it needs every kind of element."""
    route = Router.from_file(file).route(TOWN["1"], TOWN["2"])
    assert route.distance_m == pytest.approx(TOWN.length_m("1adcb2"), abs=0.5)
    assert "Gäßli, 5%" in [step.name for step in route.steps]


def convert(source, target, options="", *handlers):
    """Write an OSM file again as PBF, and return the new path."""
    with osmium.SimpleWriter(osmium.io.File(str(target), f"pbf{options}")) as writer:
        osmium.apply(source, *handlers, writer)
    return target


@pytest.mark.parametrize(
    "name", ["t.osm", "T.OSM", "t.xml", "mý town.osm.gz", "t.OSM.BZ2", "t.Osm.PBF"]
)
def test_suffixes_and_paths(name, tmp_path):
    plain, file = TOWN.write(tmp_path / "plain.osm"), tmp_path / name
    if name.endswith("PBF"):
        convert(plain, file)
    else:
        compress = {".gz": gzip.compress, ".BZ2": bz2.compress}.get(file.suffix, bytes)
        file.write_bytes(compress(plain.read_bytes() + f"<!-- {name} -->".encode()))
    assert_is_the_town(file)


@pytest.mark.parametrize("seed", range(4))
def test_any_order_with_repeats_and_negative_ids(seed, tmp_path):
    rng, elements = random.Random(seed), list(chain(*TOWN.elements()))
    for element in list(elements):
        bare = copy.deepcopy(element)
        bare[:] = [child for child in bare if child.tag != "tag"]
        elements += [bare, copy.deepcopy(element)]
    rng.shuffle(elements)
    for part in (part for element in elements for part in element.iter()):
        for key in {"id", "ref"} & set(part.keys()):
            part.set(
                key, f"-{part.get(key)}" if int(part.get(key)) % 2 == seed % 2 else part.get(key)
            )
    file = write_osm(tmp_path / "t.osm", elements)
    assert_is_the_town(file)
    assert_is_the_town(convert(file, tmp_path / "t.osm.pbf"))


@pytest.mark.parametrize("lats", [(47.001, 47.002), (47.002, 47.001)])
@pytest.mark.parametrize("step", [1, -1])
def test_a_merged_file_has_its_nodes_where_their_newest_versions_are(lats, step, tmp_path):
    extracts = [
        f'<node id="1" version="1" lat="47" lon="9"/><node id="2" version="{version}" lat="{lat}" '
        'lon="9"/><way id="1"><nd ref="1"/><nd ref="2"/><tag k="highway" v="primary"/></way>'
        for version, lat in enumerate(lats, 1)
    ]
    (tmp_path / "merged.osm").write_text(f'<osm version="0.6">{"".join(extracts[::step])}</osm>')
    assert Router.from_file(tmp_path / "merged.osm").bounds == (47, 9, lats[-1], 9)


@pytest.mark.parametrize("lats", [(47.001, 47.002), (47.002, 47.001)])
def test_a_moved_node_counts_where_its_way_comes_once(lats, tmp_path):
    versions = (
        f'<node id="2" version="{n}" lat="{lat}" lon="9"/>' for n, lat in enumerate(lats, 1)
    )
    file = tmp_path / "merged.osm"
    file.write_text(
        f'<osm version="0.6"><node id="1" lat="47" lon="9"/>{"".join(versions)}'
        '<way id="1"><nd ref="1"/><nd ref="2"/><tag k="highway" v="primary"/></way></osm>'
    )
    for each in (file, convert(file, tmp_path / "merged.osm.pbf")):
        assert Router.from_file(each).bounds == (47, 9, lats[-1], 9)


def test_the_newest_version_counts(tmp_path):
    nodes, ways, relations = TOWN.elements()
    older = copy.deepcopy(ways[-1])
    older.append(Element("tag", k="access", v="no"))
    older.set("version", "1")
    ways[-1].set("version", "2")
    assert_is_the_town(write_osm(tmp_path / "t.osm", [*nodes, *ways, older, *relations]))


@pytest.mark.parametrize("mark", [{"action": "delete"}, {"visible": "false"}])
def test_deleted_ways_and_relations_are_left_out(mark, tmp_path):
    ways, turns = TOWN.ways | {"ef": ""}, [*TOWN.turns, "no_left_turn gd d dc"]
    nodes, ways, relations = Drawing(TOWN.picture, ways, TOWN.nodes, turns).elements()
    ways[-1].attrib |= mark
    relations[-1].attrib |= mark
    assert_is_the_town(write_osm(tmp_path / "t.osm", nodes + ways + relations))


def test_locations_on_ways_without_their_nodes(tmp_path):
    locator = osmium.NodeLocationsForWays(osmium.index.create_map("flex_mem"))
    handlers = locator, osmium.filter.EmptyTagFilter()
    plain = TOWN.write(tmp_path / "t.osm")
    assert_is_the_town(convert(plain, tmp_path / "t.osm.pbf", ",locations_on_ways=true", *handlers))


def test_what_was_skipped_is_counted_and_reported_once(tmp_path, caplog):
    drawing = Drawing(
        "a-b-x-c-d", {"abxcd": "", "a": "", "bb": ""}, turns=["no_u_turn abxcd b gone"]
    )
    nodes, ways, relations = drawing.elements()
    file = write_osm(tmp_path / "t.osm", nodes[:-1] + ways + relations)
    for _ in range(2):
        assert Router.from_file(file).skipped == {
            "ways cut at missing nodes": 1,
            "ways with fewer than two nodes": 2,
            "broken turn restrictions": 1,
        }
    assert caplog.text.count("Skipped") == 1


def test_an_overpass_time_out_is_refused(tmp_path):
    remark = Element("remark")
    remark.text = ' runtime error: Query timed out in "recurse" at line 1 after 26 seconds. '
    with pytest.raises(InputError, match=r"incomplete Overpass reply.*timed out"):
        Router.from_file(write_osm(tmp_path / "t.osm", [*chain(*TOWN.elements()), remark]))


@pytest.mark.parametrize("suffix", [".osm", ".osm.gz", ".osm.bz2", ".osm.pbf"])
def test_a_truncated_file_is_refused(suffix, tmp_path):
    plain = TOWN.write(tmp_path / "plain.osm")
    if suffix == ".osm.pbf":
        whole = convert(plain, tmp_path / "whole.pbf").read_bytes()
    else:
        whole = {".osm.gz": gzip.compress, ".osm.bz2": bz2.compress}.get(suffix, bytes)(
            plain.read_bytes()
        )
    for size in (len(whole) // 2, len(whole) - 9):
        (tmp_path / f"cut{suffix}").write_bytes(whole[:size])
        with pytest.raises(InputError, match="cut short"):
            Router.from_file(tmp_path / f"cut{suffix}")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("absent.osm", None, "No such file"),
        ("empty.osm.pbf", b"", "is empty"),
        ("page.osm.pbf", b"<html>404</html>", "not be OSM data"),
        ("page.osm", b"<html>404</html>", "not be OSM data"),
        ("page.graphml", b"<html>404</html>", "as GraphML"),
        ("table.csv", b"a,b", "not a kind of file"),
        ("void.osm", b'<osm version="0.6"/>', "no roads"),
        ("bad.osm", b'<osm version="0.6"><node id="1" lat="x" lon="1"/></osm>', "coordinate"),
        ("bad.osm", b'<osm version="0.6"><node id="x" lat="1" lon="1"/></osm>', "illegal id"),
    ],
)
def test_bad_files_are_refused_with_their_cause(name, content, cause, tmp_path):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        Router.from_file(tmp_path / name)


def test_a_junction_of_absurdly_many_roads_is_refused(tmp_path):
    nodes, (way,), _ = Drawing("a-b", {"ab": ""}).elements()
    ways = [copy.deepcopy(way) for _ in range(101)]
    for number, way in enumerate(ways, 1):
        way.set("id", str(number))
    with pytest.raises(InputError, match="More than 100 roads"):
        Router.from_file(write_osm(tmp_path / "t.osm", nodes + ways))
