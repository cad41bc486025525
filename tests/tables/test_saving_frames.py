"""`save_frame`, by which results write themselves."""

from functools import partial

import geopandas
import pandas as pd
import pytest
import shapely

from routing import InputError
from routing.io.tables.writing import save_frame

READERS = {
    "csv": partial(pd.read_csv, dtype=str),
    "xlsx": partial(pd.read_excel, engine="openpyxl", dtype=str),
    "parquet": geopandas.read_parquet,
    "gpkg": geopandas.read_file,
    "geojson": geopandas.read_file,
}


@pytest.mark.parametrize("suffix", READERS)
def test_every_format(tmp_path, suffix):
    columns = {15: [1.5, None], "node": [(1, 2), "a"], "seen": pd.Timestamp("2027-03-01 08:00")}
    points = shapely.points([(24.9, 60.1), (25, 60)])
    index = pd.Index(["007", "008"], name="shop")
    shops = geopandas.GeoDataFrame(columns, index, geometry=points, crs=4326).to_crs(3067)
    save_frame(shops, tmp_path / f"shops.{suffix}", None)
    saved = READERS[suffix](tmp_path / f"shops.{suffix}")
    assert (saved["shop"].tolist(), saved["node"].tolist()) == (["007", "008"], ["(1, 2)", "a"])
    assert (float(saved["15"][0]), pd.Timestamp(saved["seen"][0])) == (1.5, columns["seen"])
    if suffix in ("csv", "xlsx"):
        assert "geometry" not in saved
    else:
        assert shapely.equals_exact(saved.to_crs(4326).geometry, points, 1e-8).all()


def test_the_index_is_written_if_it_says_something(tmp_path):
    def saved_columns(frame):
        save_frame(frame, tmp_path / "out.csv", None)
        return pd.read_csv(tmp_path / "out.csv").columns.tolist()

    frame = pd.DataFrame({"a": [2, 1], "b": [3, 4], "c": 5})
    assert saved_columns(frame) == saved_columns(frame[:0]) == ["a", "b", "c"]
    assert saved_columns(frame.sort_values("a")) == ["index", "a", "b", "c"]
    assert saved_columns(frame.set_index(["b", "a"])) == ["b", "a", "c"]
    assert saved_columns(frame.set_index("b", drop=False)) == ["a", "b", "c"]


@pytest.mark.parametrize(("name", "cause"), [("out.gpkg", "no shapes"), ("out.txt", "must end in")])
def test_refusals(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        save_frame(pd.DataFrame({"a": [1]}), tmp_path / name, None)
    assert not list(tmp_path.iterdir())
