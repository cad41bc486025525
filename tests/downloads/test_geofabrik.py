import hashlib
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import routing
from routing.errors import ServiceError
from routing.io.downloads.geofabrik import GEOFABRIK, region_file
from routing.io.downloads.web_service import WebService

PBF, MD5, INDEX = "/t.osm.pbf", "/t.osm.pbf.md5", "/index-v1.json"


def index_of(region_id, pbf_url):
    return {"features": [{"properties": {"id": region_id, "urls": {"pbf": pbf_url}}}]}


def assert_refused(downloads, cause):
    with pytest.raises(ServiceError, match=f"region 'testland'.*{cause}.*--osm"):
        region_file("testland")
    assert not list(downloads.rglob("*.pbf"))
    assert not list(downloads.rglob(".partial-*"))


def without_ways(pbf):
    """The file up to the boundary before its last block."""
    return pbf[: pbf.rindex(b"\x0a\x07OSMData") - 4]


def test_downloads_once_and_then_needs_no_network(geofabrik, town_pbf, go_offline, caplog):
    file = region_file("Testland")
    assert (file.name, file.read_bytes()) == ("testland.osm.pbf", town_pbf)
    assert "Downloading testland" in caplog.text
    assert all(r.headers["User-Agent"].startswith("osm-routing/") for r in geofabrik.requests)
    go_offline()
    assert region_file(" TESTLAND ") == file


def test_deleting_the_file_refreshes_it_from_its_new_path(geofabrik, town_pbf):
    region_file("testland").unlink()
    geofabrik.on(INDEX, index_of("testland", f"{geofabrik.url}/moved.osm.pbf"))
    geofabrik.on("/moved.osm.pbf", town_pbf)
    assert region_file("testland").read_bytes() == town_pbf
    assert geofabrik.count("/moved.osm.pbf") == 1


def test_a_damaged_stored_index_is_fetched_again(geofabrik, downloads):
    file = region_file("testland")
    (downloads / "regions" / "index.json").write_text('{"feat')
    assert region_file("testland") == file
    assert (geofabrik.count(INDEX), geofabrik.count(PBF)) == (2, 1)


def test_a_mirror_also_serves_the_files_that_its_index_names(geofabrik, town_pbf, monkeypatch):
    origin = f"{geofabrik.url}/origin"
    mirrored = WebService(GEOFABRIK.name, GEOFABRIK.url_variable, origin)
    monkeypatch.setattr("routing.io.downloads.geofabrik.GEOFABRIK", mirrored)
    geofabrik.on(INDEX, index_of("testland", origin + PBF))
    assert region_file("testland").read_bytes() == town_pbf


def test_an_id_is_not_used_as_a_path(geofabrik, downloads):
    geofabrik.on(INDEX, index_of("us/georgia", geofabrik.url + PBF))
    assert region_file("georgia") == downloads / "regions/us-georgia/us-georgia.osm.pbf"


def test_a_redirect_to_a_dated_file_uses_that_files_checksum(geofabrik, town_pbf):
    geofabrik.on(PBF, geofabrik.reply(status=302, headers={"Location": "/dated.osm.pbf"}))
    geofabrik.on("/dated.osm.pbf", geofabrik.reply(town_pbf, declare_length=False))
    geofabrik.on("/dated.osm.pbf.md5", hashlib.md5(town_pbf).hexdigest().encode())
    assert region_file("testland").read_bytes() == town_pbf
    assert geofabrik.count(MD5) == 0


def test_a_stale_checksum_does_not_block_a_sound_file(geofabrik, town_pbf, caplog):
    geofabrik.on(MD5, b"0" * 32)
    assert region_file("testland").read_bytes() == town_pbf
    assert "checksum of testland differs" in caplog.text


def test_a_cut_connection_is_retried(geofabrik, town_pbf):
    geofabrik.on(PBF, geofabrik.reply(town_pbf, cut_at=100), town_pbf)
    assert region_file("testland").read_bytes() == town_pbf


@pytest.mark.parametrize("declare_length", [True, False])
def test_a_cut_between_blocks_is_not_kept(geofabrik, town_pbf, downloads, declare_length):
    # Roads are there and every block is whole, so the part reads without error.
    longer = town_pbf + town_pbf[len(without_ways(town_pbf)) :]
    geofabrik.on(MD5, hashlib.md5(longer).hexdigest().encode())
    geofabrik.on(PBF, geofabrik.reply(longer, cut_at=len(town_pbf), declare_length=declare_length))
    assert_refused(downloads, "3 attempts")


@pytest.mark.parametrize(
    "spoil",
    [lambda _: b"", lambda pbf: pbf[:-9], lambda pbf: pbf[:-9] + bytes(9), without_ways],
    ids=["empty", "short", "overwritten", "no ways"],
)
def test_a_damaged_file_is_not_kept(geofabrik, town_pbf, downloads, spoil):
    geofabrik.on(PBF, spoil(town_pbf))
    assert_refused(downloads, "damaged")


@pytest.mark.parametrize("body", [b"<html>Please log in</html>", b""])
def test_a_matching_checksum_does_not_make_a_pbf_file(geofabrik, downloads, body):
    geofabrik.on(PBF, body)
    geofabrik.on(MD5, hashlib.md5(body).hexdigest().encode())
    assert_refused(downloads, "not an OSM PBF file")


@pytest.mark.parametrize("index", [b"", b"<html>", [], {"features": []}, {"features": [{}]}])
def test_a_bad_index_is_not_kept(geofabrik, downloads, index):
    geofabrik.on(INDEX, index)
    assert_refused(downloads, "other than its index")
    assert not list(downloads.rglob("*.json"))


def test_the_draft_of_a_killed_download_is_removed(downloads):
    draft = downloads / "regions/testland/.partial-x/testland.osm.pbf"
    draft.parent.mkdir(parents=True)
    draft.write_bytes(b"half")
    region_file("testland")
    assert not draft.parent.exists()


def test_two_processes_share_one_download(geofabrik, town_pbf):
    both_started = threading.Barrier(2, timeout=60)
    index = geofabrik.scripts[INDEX][0]
    geofabrik.on(INDEX, lambda: (both_started.wait(), index)[1])
    code = "from routing.io.downloads.geofabrik import *; print(region_file('testland'))"
    root = Path(routing.__file__).parents[1]
    processes = [
        subprocess.Popen([sys.executable, "-c", code], cwd=root, stdout=subprocess.PIPE, text=True)
        for _ in range(2)
    ]
    files = [Path(process.communicate()[0].strip()) for process in processes]
    assert [file.read_bytes() for file in files] == [town_pbf, town_pbf]
    assert geofabrik.count(PBF) == 1
