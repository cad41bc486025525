"""GPX as traces, from files and uploads, and as roads to close."""

import numpy as np
import pytest

from routing import InputError
from routing.io import gpx
from routing.io.gis.reading import read_features

POINTS = (
    '<trkpt lat="60.1" lon="24.9"><time>2027-03-01T08:00:00Z</time><hdop>2.5</hdop></trkpt>'
    '<trkpt lat="60.2" lon="24.9"/>'
)
TRACK = f"<trk><trkseg>{POINTS}</trkseg></trk>"
TRACKS = f"<gpx version='1.1'>{TRACK * 2}</gpx>".encode()


def test_a_file_and_an_upload_read_alike(tmp_path):
    (tmp_path / "t.gpx").write_bytes(TRACKS)
    fixes = gpx.read_gpx(tmp_path / "t.gpx")
    assert fixes.equals(gpx.read_gpx(TRACKS))
    assert fixes["trace"].tolist() == [1, 1, 2, 2]
    assert fixes.loc[0, ["lat", "time", "hdop"]].tolist() == [60.1, "2027-03-01T08:00:00Z", 2.5]
    assert np.isnan(gpx.read_gpx(TRACKS.replace(b"60.1", b"north"))["lat"][0])


@pytest.mark.parametrize("limit", ["MAX_UPLOAD_BYTES", "MAX_UPLOAD_FIXES"])
def test_only_an_upload_is_limited(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(gpx, limit, 3)
    with pytest.raises(gpx.UploadTooBigError):
        gpx.read_gpx(TRACKS)
    (tmp_path / "t.gpx").write_bytes(TRACKS)
    assert len(gpx.read_gpx(tmp_path / "t.gpx")) == 4


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"lat,lon", "^ride.gpx is no GPX file. Export"),
        (b"", "^ride.gpx is empty"),
        (b"<gpx>\n<trk>", "^ride.gpx is cut off at line 2"),
        (b"<gpx>\n\n<name>A & B</name></gpx>", "^ride.gpx is damaged in line 3"),
        (b"<!DOCTYPE gpx>" + TRACKS, "DOCTYPE"),
        (b"<kml/>", "is KML"),
        (b"<gpx/>", "no track"),
    ],
)
def test_refusals(content, cause):
    with pytest.raises(InputError, match=cause):
        gpx.read_gpx(content, name="ride.gpx")


def test_the_shapes_of_a_gpx_file_are_its_tracks(tmp_path):
    (tmp_path / "t.gpx").write_bytes(TRACKS)
    lines = read_features(tmp_path / "t.gpx").geometry
    assert [line.length for line in lines] == pytest.approx([0.1, 0.1])
