"""Isochrones and closures beside the real Valhalla, for cars.

python -m benchmarks.valhalla_speed FILE
"""

import contextlib
import json
import sys
from pathlib import Path

import valhalla

from benchmarks.common import (
    copy_for_peers,
    peer_folder,
    random_trips,
    run_measured,
    show,
    side_by_side,
)
from routing import NoRouteError, Router

ORIGINS, TRIPS, MINUTES = 40, 500, 15


def valhalla_actor(source: Path) -> valhalla.Actor:
    folder = peer_folder("valhalla", source)
    config = valhalla.get_config(tile_extract="", tile_dir=folder)
    settings = folder / "valhalla.json"
    if not settings.exists():
        draft, copy = folder / "draft.json", folder / "roads.osm.pbf"
        copy_for_peers(source, copy)
        draft.write_text(json.dumps(config))
        run_measured([Path(sys.executable).with_name("valhalla_build_tiles"), "-c", draft, copy])
        draft.rename(settings)
    return valhalla.Actor(settings)


def main(source: Path) -> None:
    router, peer = Router.from_file(source), valhalla_actor(source)
    router.prepare("alt")

    def ask(service, *points, **options):
        locations = [{"lat": lat, "lon": lon} for lat, lon in points]
        with contextlib.suppress(RuntimeError):  # no route
            return service(json.dumps({"locations": locations, "costing": "auto", **options}))

    def closed_route(origin, target, way_id):
        with contextlib.suppress(NoRouteError):
            return router.route(origin, target, close=[way_id]).coordinates

    trips = random_trips(router, TRIPS)
    jobs = {
        "ours": lambda origin, _: router.isochrone(origin, MINUTES).polygons,
        "peer": lambda origin, _: ask(
            peer.isochrone, origin, contours=[{"time": MINUTES}], polygons=True
        ),
    }
    times = side_by_side(jobs, trips[:ORIGINS])
    show(f"{MINUTES}-minute isochrone", times["ours"], "Valhalla", times["peer"])

    # Each trip closes the middle way of its own best route, so no query repeats another's work.
    ways = (router.route(*trip).way_ids for trip in trips)
    cases = [(*trip, ids[len(ids) // 2]) for trip, ids in zip(trips, ways, strict=True) if ids]
    jobs = {
        "ours": closed_route,
        "peer": lambda origin, target, _: ask(peer.route, origin, target, directions_type="none"),
    }
    times = side_by_side(jobs, cases)
    show("Route with a closure", times["ours"], "Valhalla, no closure", times["peer"])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
