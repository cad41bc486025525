"""Random days of deliveries in the plain form of `plan_checker`, and the tours for them."""

from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from routing import Break, Vehicle

SIX = datetime(2027, 3, 1, 6)


def random_stops(router, count, seed):
    """Points that no trip moves, so that the matrix is the whole truth about them."""
    rng, (south, west, north, east) = np.random.default_rng(seed), router.bounds
    stops = rng.uniform((south, west), (north, east), (3 * count + 10, 2))
    trips = router.matrix(stops, [router.geocode("Unioninkatu 34")]).to_frame()
    back = router.route_many("Unioninkatu 34", stops)
    is_plain = [(frame.status == "ok") & ~frame.moved for frame in (trips, back)]
    return stops[is_plain[0] & is_plain[1]][:count]


def random_day(router, count, seed):
    """Stops and three vehicles that differ, with every kind of limit."""
    rng = np.random.default_rng(seed)
    depot, home, *places = map(tuple, random_stops(router, count + 2, seed).tolist())
    stops = []
    for place in places:
        opens, length = 15 * int(rng.integers(4, 36)), int(rng.choice([20, 60, 180]))
        windows = [(opens, opens + length), (opens + 240, opens + 240 + length)]
        demand = {"parcels": int(rng.integers(1, 5)), "kg": int(rng.integers(1, 300)) / 10}
        stop = {"at": place, "service": int(rng.integers(5, 30)), "demand": demand}
        if window_count := rng.choice([0, 1, 1, 2]):
            stop["windows"] = windows[:window_count]
        if rng.random() < 0.2:
            stop["skills"] = [str(rng.choice(["cold", "lift"]))]
        stops.append(stop)
    for name, (pickup, delivery) in {"A": stops[:2], "B": stops[2:4]}.items():
        pickup["pickup_of"], delivery["delivery_of"] = name, name
        delivery["demand"] = pickup["demand"]
        pickup.pop("windows", None)
    van = {"start": depot, "end": depot, "capacity": {"parcels": count, "kg": 5 * count}}
    vehicles = [
        van | {"shift": (60, 540), "skills": ["cold"], "breaks": [(15, 180, 240), (30, 360, 420)]},
        van | {"shift": (240, 780), "skills": ["lift"], "breaks": [(45, 480, 540)], "end": home},
        van | {"shift": (0, 720), "max_minutes": 360, "reload_minutes": 10, "capacity": {"kg": 60}},
    ]
    return stops, vehicles


def plan_day(router, stops, vehicles, **keywords):
    """The tour for a day in plain form, whose times it is given by the clock."""

    def clock(minutes):
        return f"{SIX + timedelta(minutes=minutes):%H:%M}"

    table = pd.DataFrame(
        {
            "lat": stop["at"][0],
            "lon": stop["at"][1],
            "service_minutes": stop.get("service"),
            "window": ", ".join(f"{clock(a)}-{clock(b)}" for a, b in stop.get("windows", ())),
            "skills": ", ".join(stop.get("skills", ())),
            "pickup_of": stop.get("pickup_of"),
            "delivery_of": stop.get("delivery_of"),
            **stop.get("demand", {}),
        }
        for stop in stops
    )
    fleet = [
        Vehicle(
            start=vehicle["start"],
            end=vehicle["end"],
            shift=tuple(map(clock, vehicle["shift"])),
            capacity=vehicle.get("capacity"),
            skills=vehicle.get("skills", ()),
            max_minutes=vehicle.get("max_minutes"),
            breaks=[
                Break(length, clock(a), clock(b)) for length, a, b in vehicle.get("breaks", ())
            ],
            reload="reload_minutes" in vehicle,
            reload_minutes=vehicle.get("reload_minutes", 0),
        )
        for vehicle in vehicles
    ]
    return router.tour(table, vehicles=fleet, depart_at=SIX, **keywords)
