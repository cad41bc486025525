"""Ready-made extracts of countries and states, from Geofabrik."""

import contextlib
import hashlib
import re
from pathlib import Path

import osmium
import requests

from routing.errors import quoted
from routing.io.downloads import store
from routing.io.downloads.names import slug, tidy
from routing.io.downloads.regions import Region, find_region, parse_index
from routing.io.downloads.web_service import ReplyError, TransientError, WebService, request, save
from routing.storage.files import utf8_file_names
from routing.support.progress import notice

GEOFABRIK = WebService("Geofabrik", "ROUTING_GEOFABRIK_URL", "https://download.geofabrik.de")


def region_file(name: str) -> Path:
    """The PBF extract of a region. Only the first call uses the network.

    Args:
        name: The region's name, id, path or ISO code in Geofabrik's index.

    Returns:
        The path of the extract in the cache.

    Raises:
        InputError: No region has that name, or several do.
        ServiceError: The server cannot be reached, or its reply cannot be used.
    """
    name = tidy("region name", name)
    with contextlib.suppress(ValueError):  # no stored index, or one that does not settle the name
        file = _extract_file(find_region(name, parse_index(store.read_json(_index_file()))))
        if store.is_stored(file):
            return file

    # Paths on the server move, so a download always starts from a fresh index.
    task = f"download the region {quoted(name)}"
    region = find_region(name, GEOFABRIK.call(task, _download_index))
    file = _extract_file(region)
    store.store_once(file, lambda draft: GEOFABRIK.call(task, lambda: _download(region, draft)))
    return file


def _index_file() -> Path:
    return store.folder("regions", "index.json")


def _extract_file(region: Region) -> Path:
    return store.folder("regions", slug(region.id), f"{slug(region.id)}.osm.pbf")


def _download_index() -> list[Region]:
    """Fetch the index of regions, and store it for later runs."""
    try:
        index = request(f"{GEOFABRIK.url}/index-v1.json").json()
        regions = parse_index(index)
    except ValueError:
        raise ReplyError("sent something other than its index of regions") from None
    # The regions' outlines are most of the index, and would slow every later start.
    features = [{"properties": feature["properties"]} for feature in index["features"]]
    with store.locked(_index_file().parent):
        store.write_json(_index_file(), {"features": features})
    return regions


def _download(region: Region, draft: Path) -> None:
    """Write a region's extract to `draft`, and raise `ReplyError` unless it is whole and sound."""
    # A mirror's copy of the index still names Geofabrik's own server.
    response = request(region.pbf_url.replace(GEOFABRIK.default_url, GEOFABRIK.url, 1))
    size_bytes = response.raw.length_remaining
    size = f" ({size_bytes / 1e6:,.1f} MB)" if size_bytes else ""
    notice(f"Downloading {region.path}{size} from Geofabrik to {_extract_file(region)}.")
    save(response, draft, region.path)

    # "-latest" may redirect to a dated file, whose checksum cannot change in the meantime.
    published_md5 = _published_md5(response.url)
    is_confirmed = published_md5 == _md5(draft)
    _check_pbf(draft, read_all=not is_confirmed)
    if is_confirmed:
        return
    if size_bytes is None and not response.raw.chunked:
        # A PBF file that is cut between two blocks reads without error.
        raise TransientError("sent a file that may be cut short: no length or checksum confirms it")
    # The published checksum is at times out of step with the file, so a mismatch is no error.
    if published_md5:
        notice(f"The checksum of {region.path} differs, but the file arrived whole and reads well.")


def _published_md5(pbf_url: str) -> str | None:
    """The checksum that the server gives for a file, or None if it gives none."""
    try:
        digest = re.match(rb"[0-9a-f]{32}\b", request(f"{pbf_url}.md5").content)
    except (ReplyError, requests.RequestException):
        return None
    return digest[0].decode() if digest else None


def _md5(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()


def _check_pbf(file: Path, *, read_all: bool) -> None:
    """Raise `ReplyError` unless the file's header, or with `read_all` the whole file, is sound."""
    try:
        with utf8_file_names(file):
            kinds = osmium.osm.ALL if read_all else osmium.osm.NOTHING
            with osmium.io.Reader(file, kinds) as reader:
                reader.header()
                osmium.apply(reader)
            # Ways follow the nodes, so most files that were cut on the server have none.
            is_sound = not read_all or any(True for _ in osmium.FileProcessor(file, osmium.osm.WAY))
    except (RuntimeError, ValueError, IndexError):
        is_sound = False
    if not is_sound:
        raise ReplyError("sent a file that is damaged, or not an OSM PBF file")
