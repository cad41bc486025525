"""Bringing an OSM extract up to date with OsmChange files."""

import gzip
import json

import osmium
import pytest

from routing import InputError, Node, Router

# The short way from node 1 to node 3 is way 10, and the long one is way 11, through node 2.
EXTRACT = """<osm version="0.6">
<way id="11" version="2"><nd ref="1"/><nd ref="2"/><nd ref="3"/>
  <tag k="highway" v="residential"/></way>
<way id="10" version="2"><nd ref="1"/><nd ref="3"/><tag k="highway" v="residential"/></way>
<node id="3" version="2" lat="47" lon="9.002"/>
<node id="2" version="2" lat="47.001" lon="9.001"/>
<node id="1" version="2" lat="47" lon="9"/>
</osm>"""


def short_way(version, tags='<tag k="highway" v="residential"/>'):
    return f'<way id="10" version="{version}"><nd ref="1"/><nd ref="3"/>{tags}</way>'


def write_change(path, **elements_by_action):
    body = "".join(f"<{action}>{text}</{action}>" for action, text in elements_by_action.items())
    content = f'<osmChange version="0.6">{body}</osmChange>'.encode()
    path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)
    return path


def ways_taken(extract, updates):
    return Router.from_file(extract, updates=updates).route(Node(1), Node(3)).way_ids


@pytest.fixture(params=["unsorted XML", "sorted PBF"])
def extract(request, tmp_path):
    xml, pbf = tmp_path / "town.osm", tmp_path / "town.osm.pbf"
    xml.write_text(EXTRACT)
    header, sorter = osmium.io.Header(), osmium.MergeInputReader()
    header.set("sorting", "Type_then_ID")
    sorter.add_file(str(xml))
    with osmium.SimpleWriter(pbf, header=header) as writer:
        sorter.apply(writer)
    return xml if request.param == "unsorted XML" else pbf


def test_the_highest_version_counts_and_of_equals_the_last(extract, tmp_path):
    deleted = write_change(tmp_path / "1.osc", delete='<way id="10" version="3"/>')
    restored = write_change(tmp_path / "2.osc.gz", modify=short_way(4))
    outdated = write_change(tmp_path / "0.osc", modify=short_way(1, ""))
    edited = write_change(tmp_path / "editor.osc", modify=short_way(2, ""))
    edited_again = write_change(tmp_path / "editor-2.osc", modify=short_way(2))
    assert ways_taken(extract, None) == [10]
    assert ways_taken(extract, deleted) == [11]
    assert ways_taken(extract, [restored, deleted]) == [10]
    assert ways_taken(extract, outdated) == [10]
    assert ways_taken(extract, edited) == [11]
    assert ways_taken(extract, [edited, edited_again]) == [10]


def test_the_cache_follows_the_content_of_a_change(extract, tmp_path):
    change = write_change(tmp_path / "1.osc", delete='<way id="10" version="3"/>')
    router = Router.from_file(extract, updates=change)
    assert router.with_profile("foot").route(Node(1), Node(3)).way_ids == [11]
    write_change(change, delete='<way id="11" version="3"/>')
    assert ways_taken(extract, change) == [10]
    with pytest.raises(InputError, match=r"1\.osc has changed since"):
        router.with_profile("bike")


def test_addresses_and_places_are_updated_too(extract, tmp_path):
    tags = '<tag k="amenity" v="pharmacy"/><tag k="name" v="Mill Pharmacy"/>'
    node = f'<node id="4" version="1" lat="47.0001" lon="9.001">{tags}</node>'
    router = Router.from_file(extract, updates=write_change(tmp_path / "1.osc", create=node))
    assert router.places("amenity=pharmacy").index.tolist() == ["node/4"]
    assert router.geocode("Mill Pharmacy").lat == pytest.approx(47.0001)


def test_the_command_takes_changes(run, extract, tmp_path):
    write_change(tmp_path / "1.osc", delete='<way id="10" version="3"/>')
    outcome = run("route", "node 1", "node 3", "--osm", extract, "--update", "1.osc", "--json")
    assert json.loads(outcome.out)["way_ids"] == [11]


def test_what_cannot_be_applied_is_refused(extract, tmp_path):
    change = write_change(tmp_path / "1.osc", delete='<way id="10" version="3"/>')
    Router.from_file(extract).save(tmp_path / "saved.routing")
    with pytest.raises(InputError, match="cannot be applied"):
        Router.from_file(tmp_path / "saved.routing", updates=change)
    with pytest.raises(InputError, match="not a file of changes"):
        Router.from_file(extract, updates=extract)
    with pytest.raises(InputError, match="no network by itself"):
        Router.from_file(write_change(tmp_path / "2.osc.gz", create=short_way(1)))
    change.write_text(change.read_text()[:-20])
    with pytest.raises(InputError, match=r"1\.osc: .*line 1") as refusal:
        Router.from_file(extract, updates=change)
    assert extract.name not in str(refusal.value)
