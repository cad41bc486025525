"""Time the address index on an extract and on a million generated addresses.

python -m benchmarks.geocode FILE [--addresses N]
"""

import argparse
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import osmium

from routing.errors import RoutingError
from routing.geocode.geocoder import Geocoder
from routing.geocode.index import TOWN_COLUMN, AddressIndex
from routing.geocode.indexing import build_index
from routing.storage import container
from routing.support.arrays import rows_of_items

_QUERIES = 500
_HOUSES_PER_STREET = 40
_STREETS_PER_TOWN = 50
_COMMON_STREETS = ("Hauptstraße", "Bahnhofstraße", "Kirchweg", "Schulstraße", "Gartenstraße")
_SYLLABLES = [a + b + c for a in "bdfghklmnrstw" for b in "aeiouü" for c in ("", "l", "n", "r")]

_COLD_START = """
import sys, time, numpy
start = time.perf_counter()
from pathlib import Path
from routing.geocode.geocoder import Geocoder
from routing.errors import RoutingError
from routing.storage import container
geocoder = Geocoder(container.mapped(Path(sys.argv[1])).artifacts["addresses"])
for text in sys.argv[2:]:
    try:
        geocoder.geocode(text)
    except RoutingError:
        pass
print(time.perf_counter() - start)
"""


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("file", type=Path)
    options.add_argument("--addresses", type=int, default=1_000_000, help="0 to generate none")
    arguments = options.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(arguments.file.resolve(), Path(folder))
        if arguments.addresses:
            measure(generate(arguments.addresses, Path(folder)), Path(folder))


def measure(source: Path, folder: Path) -> None:
    """Print the time to build the index of a file, to open it, and to answer each sort of query."""
    start = time.perf_counter()
    artifact = build_index(source)
    build_s = time.perf_counter() - start
    saved = folder / f"{source.name}.index"
    container.write(saved, {"addresses": artifact})
    artifact = container.mapped(saved).artifacts["addresses"]
    index, geocoder = artifact.to(AddressIndex), Geocoder(artifact)
    print(f"{source.name}: {len(index.houses.value):,} house numbers")
    print(f"  {'build':28}{build_s:7.2f} s   {artifact.size_bytes / 1e6:.1f} MB")

    queries = _queries(index)
    command = [sys.executable, "-c", _COLD_START, str(saved), *queries["address"][:2]]
    cold_s = statistics.median(float(subprocess.check_output(command)) for _ in range(5))
    print(f"  {'import, open, two look-ups':28}{cold_s * 1e3:7.1f} ms")
    for style, texts in queries.items():
        look_up = geocoder.suggest if style == "suggestions" else geocoder.geocode
        if times_ms := [_time_ms(look_up, text) for text in texts]:
            median_ms, slow_ms = np.percentile(times_ms, [50, 95])
            print(
                f"  {style:28}{median_ms:7.2f} ms median, {slow_ms:.2f} ms at the 95th percentile"
            )


def generate(address_count: int, folder: Path) -> Path:
    """A country of towns on a grid. A few street names recur in every town."""
    text, target = folder / "generated.opl", folder / "generated.osm.pbf"
    with text.open("w", encoding="utf-8") as stream:
        stream.writelines(_opl_lines(address_count // _HOUSES_PER_STREET))
    with osmium.io.Reader(str(text)) as reader, osmium.SimpleWriter(str(target)) as writer:
        osmium.apply(reader, writer)
    return target


def _opl_lines(street_count: int) -> Iterator[str]:
    """The generated houses and streets, in osmium's text format OPL."""
    rng = random.Random(0)
    ways, node = [], 0
    for street in range(street_count):
        town, row = divmod(street, _STREETS_PER_TOWN)
        if row == 0:
            town_tags = f"addr:city={_invented(rng)},addr:postcode={10_000 + town}"
        is_common = row < len(_COMMON_STREETS)
        name = _COMMON_STREETS[row] if is_common else _invented(rng) + rng.choice(["straße", "weg"])
        lat, lon = 48 + town // 25 * 0.1 + row * 0.001, 8 + town % 25 * 0.1
        for number in range(1, _HOUSES_PER_STREET + 1):
            tags = f"addr:housenumber={number},addr:street={name},{town_tags}"
            yield f"n{node + number} T{tags} x{lon + number * 0.0002:.4f} y{lat:.4f}\n"
        ends = f"n{node + 1},n{node + _HOUSES_PER_STREET}"
        ways.append(f"w{street + 1} Thighway=residential,name={name} N{ends}\n")
        node += _HOUSES_PER_STREET
    yield from ways


def _invented(rng: random.Random) -> str:
    return "".join(rng.choices(_SYLLABLES, k=3)).title()


def _queries(index: AddressIndex) -> dict[str, list[str]]:
    """The index's own addresses, typed in several ways."""
    rng = random.Random(1)
    site_of_house = rows_of_items(index.sites.first_house)
    queries = defaultdict(list)
    for house in rng.choices(range(len(site_of_house)), k=_QUERIES) if len(site_of_house) else ():
        site = site_of_house[house]
        street = index.texts.at(index.sites.name[site])
        number = index.texts.at(index.houses.number[house])
        town = index.texts.at(index.locales[index.sites.locale[site], TOWN_COLUMN])
        swapped = street[:2] + street[2:4][::-1] + street[4:]
        queries["address"].append(f"{number} {street} {town}".lower())
        queries["address without a town"].append(f"{street} {number}")
        queries["address with a typo"].append(f"{swapped} {number}, {town}")
        queries["miss, with near matches"].append(f"{street} {number}, Atlantis")
        queries["suggestions"].append(street[: rng.randint(1, len(street))])
    return queries


def _time_ms(look_up: Callable[[str], object], text: str) -> float:
    start = time.perf_counter()
    with suppress(RoutingError):
        look_up(text)
    return (time.perf_counter() - start) * 1e3


if __name__ == "__main__":
    main()
