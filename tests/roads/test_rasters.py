"""Which rasters give heights, and in what unit."""

import zipfile

import numpy as np
import pyproj
import pytest
import rasterio

from routing import InputError
from tests.support.drawings import Drawing

ROAD = Drawing("a---m---b---n---c---o---d", {"ambncod": ""})  # 1,200 m eastward
TRIP = ROAD["a"], ROAD["d"]
UTM, UTM_IN_FEET = "EPSG:32632", "+proj=utm +zone=32 +datum=WGS84 +units=us-ft"
EAST_M = 10 * (np.arange(200) + 0.5) - 400
SLOPE_M = np.tile(100 + 0.05 * EAST_M, (80, 1))  # The road climbs from 100 m to 160 m.
US_FOOT_M = 1200 / 3937


def write(path, values=SLOPE_M, crs=UTM, dtype="float32", columns=slice(0, 200), **attributes):
    """A raster of cells 10 m wide, from 400 m west of the road."""
    plane = pyproj.CRS(crs).to_2d()
    x, y = pyproj.Transformer.from_crs(4326, plane, always_xy=True).transform(*ROAD["a"][::-1])
    cell = 10 / plane.axis_info[0].unit_conversion_factor
    transform = rasterio.Affine(cell, 0, x + (columns.start - 40) * cell, 0, -cell, y + 40 * cell)
    bands = np.reshape(values, (-1, 80, 200))[..., columns].astype(dtype)
    count, height, width = bands.shape
    with rasterio.open(path, "w", "GTiff", width, height, count, crs, transform, dtype) as raster:
        raster.write(bands)
        for name, value in attributes.items():
            setattr(raster, name, [value])
    return path


def end_heights_m(folder, elevation):
    return ROAD.router(folder, "bike", elevation=elevation).route(*TRIP).heights_m[[0, -1]]


@pytest.mark.parametrize(
    "raster",
    [
        {"values": SLOPE_M / US_FOOT_M, "units": "us-ft"},
        {"values": SLOPE_M / US_FOOT_M, "units": "Foot_US", "crs": UTM_IN_FEET},
        {"values": SLOPE_M / 0.3048, "units": "feet"},
        {"values": SLOPE_M * 100, "units": "cm", "dtype": "int32"},
        {"values": SLOPE_M, "units": "metres above sea level"},
        {"values": (SLOPE_M - 50) * 10, "scales": 0.1, "offsets": 50, "dtype": "int16"},
        {"values": SLOPE_M / 0.3048 * 2, "scales": 0.5, "units": "ft"},
        {"values": SLOPE_M / US_FOOT_M, "crs": f"{UTM}+6360"},
        {"values": SLOPE_M, "crs": f"{UTM}+5703"},
        {"values": -SLOPE_M, "crs": f"{UTM}+5715"},
    ],
)
def test_heights_are_converted_from_the_unit_that_a_raster_states(raster, tmp_path):
    heights_m = end_heights_m(tmp_path, write(tmp_path / "ground.tif", **raster))
    assert heights_m == pytest.approx([100, 160], abs=0.2)


@pytest.mark.parametrize(
    ("raster", "cause"),
    [
        ({"values": [SLOPE_M] * 3, "dtype": "uint8"}, "a picture"),
        ({"values": [SLOPE_M] * 4, "dtype": "uint16"}, "a picture"),
        ({"dtype": "uint8"}, "a picture or a mask"),
        ({"units": "degrees"}, "no known unit of height"),
        ({"crs": UTM_IN_FEET}, "in that unit or in metres"),
        ({"crs": f"{UTM}+5703", "units": "ft"}, "but its CRS says"),
        ({"values": SLOPE_M * 100}, "which no road has"),
    ],
)
def test_what_is_not_plainly_heights_is_refused(raster, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        end_heights_m(tmp_path, write(tmp_path / "ground.tif", **raster))


def test_every_raster_of_a_zip_or_a_folder_is_used_or_named(tmp_path, caplog):
    folder = tmp_path / "ground"
    (folder / "older").mkdir(parents=True)
    rasters = [
        write(tmp_path / "aerial.tif", [SLOPE_M / 2] * 3, dtype="uint8"),
        write(tmp_path / "west.tif", columns=slice(0, 100)),
        write(tmp_path / "east.tif", SLOPE_M * 100, columns=slice(100, 200), units="cm"),
        write(tmp_path / "beyond.tif", columns=slice(180, 200)),
    ]
    with zipfile.ZipFile(folder / "tiles.zip", "w") as archive:
        archive.writestr("__MACOSX/._west.tif", "not a raster")
        archive.writestr("north.asc", "ncols 1")
        for raster in rasters:
            archive.write(raster, f"tiles/{raster.name}")
    assert end_heights_m(tmp_path, folder) == pytest.approx([100, 160], abs=0.2)
    for name in ("older", "north.asc", "aerial.tif", "beyond.tif"):
        assert name in caplog.text
    assert "east.tif" not in caplog.text
    assert "leaves out" not in caplog.text
