"""A checker of delivery plans, which shares nothing with the planner.

It reads only the tour's table, and replays each leg with `Router.route` at the leg's departure.
The day is described in plain dicts, with times in minutes since `depart_at`.
"""

from collections import Counter
from datetime import timedelta
from itertools import pairwise

import pandas as pd

SLACK_S = 0.01


def faults(router, tour, stops, vehicles, depart_at):
    """A list of (kind, vehicle number) for everything that is wrong with the plan.

    A stop has `at`, and may have `service`, `windows`, `demand`, `skills`, `pickup_of` and
    `delivery_of`. A vehicle has `start`, `end` and `shift`, and may have `capacity`, `skills`,
    `max_minutes`, `reload_minutes`, and `breaks` as (minutes, earliest, latest).
    """
    frame = tour.to_frame()
    wrong = []
    if sorted(frame.position.dropna()) != list(range(len(stops))):
        wrong.append(("each stop once", None))
    for number, rows in frame.groupby("vehicle"):
        rows, vehicle = list(rows.itertuples()), vehicles[number - 1]
        kinds = [
            *_time_faults(router, rows, stops, vehicle, depart_at),
            *_break_faults(rows, vehicle),
            *_cargo_faults(rows, stops, vehicle),
        ]
        wrong += [(kind, number) for kind in kinds]
    return wrong


def _time_faults(router, rows, stops, vehicle, depart_at):
    places = {"start": vehicle["start"], "reload": vehicle["start"], "end": vehicle["end"]}
    here, free_s = vehicle["start"], rows[0].departure_s
    for row in rows[1:]:
        if row.kind == "break":
            free_s = max(free_s, row.departure_s)
            continue
        stop = {} if pd.isna(row.position) else stops[row.position]
        there = stop["at"] if stop else places[row.kind]
        leg = router.route(here, there, depart_at=depart_at + timedelta(seconds=free_s))
        if abs(free_s + leg.duration_s - row.arrival_s) > SLACK_S or row.wait_s < 0:
            yield "arrival"
        begin_s = row.arrival_s + row.wait_s
        windows = stop.get("windows", [(0, 1e9)])
        if not any(60 * a - SLACK_S <= begin_s <= 60 * b + SLACK_S for a, b in windows):
            yield "window"
        minutes = vehicle["reload_minutes"] if row.kind == "reload" else stop.get("service", 0)
        if abs(begin_s + 60 * minutes - row.departure_s) > SLACK_S:
            yield "service"
        here, free_s = there, row.departure_s

    opens, closes = vehicle["shift"]
    if rows[0].departure_s < 60 * opens - SLACK_S or free_s > 60 * closes + SLACK_S:
        yield "shift"
    if free_s - rows[0].departure_s > 60 * vehicle.get("max_minutes", 1e9) + SLACK_S:
        yield "max_minutes"


def _break_faults(rows, vehicle):
    taken = [row for row in rows if row.kind == "break"]
    for minutes, earliest, latest in vehicle.get("breaks", ()):
        is_due = (
            rows[0].departure_s < 60 * latest - SLACK_S
            and rows[-1].departure_s > 60 * earliest + SLACK_S
        )
        if is_due and not any(
            60 * earliest - SLACK_S <= row.arrival_s <= 60 * latest + SLACK_S
            and abs(row.departure_s - row.arrival_s - 60 * minutes) < SLACK_S
            for row in taken
        ):
            yield "break"
    if any(after.arrival_s < before.departure_s - SLACK_S for before, after in pairwise(taken)):
        yield "break"
    for row in rows:  # A break comes after the service at its place, or within the wait for it.
        if row.kind != "break":
            visit = row
        elif row.arrival_s < visit.departure_s - SLACK_S and not (
            visit.arrival_s - SLACK_S <= row.arrival_s
            and row.departure_s <= visit.arrival_s + visit.wait_s + SLACK_S
        ):
            yield "break"


def _cargo_faults(rows, stops, vehicle):
    trips = [[]]
    for row in rows:
        if row.kind == "reload":
            trips.append([])
        elif row.kind == "stop":
            trips[-1].append(stops[row.position])
    shipments = {}
    for trip in trips:
        parcels = [stop for stop in trip if not {"pickup_of", "delivery_of"} & stop.keys()]
        for stop in [{}, *trip]:
            if not set(stop.get("skills", ())) <= set(vehicle.get("skills", ())):
                yield "skills"
            if "pickup_of" in stop:
                shipments[stop["pickup_of"]] = stop
            elif "delivery_of" in stop and not shipments.pop(stop["delivery_of"], None):
                yield "pair"
            parcels = [parcel for parcel in parcels if parcel is not stop]
            load = Counter()
            for item in (*parcels, *shipments.values()):
                load.update(item.get("demand", {}))
            if any(load[name] > most + 1e-9 for name, most in vehicle.get("capacity", {}).items()):
                yield "capacity"
    if shipments:
        yield "pair"
