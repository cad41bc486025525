"""From a driven round, which is in terms of points, to the `Round` that the user gets."""

from routing.services.tours.driving import DrivenRound
from routing.services.tours.limits import describe, loads_on_leaving
from routing.services.tours.problem import TourProblem
from routing.services.tours.result import Load, Round, TakenBreak, Violation, Visit
from routing.services.tours.stops import TourStops
from routing.support.arrays import Array


def round_of(problem: TourProblem, vehicle_index: int, driven: DrivenRound) -> Round:
    vehicle, times = problem.vehicles[vehicle_index], driven.times
    points = [call.point for call in times.calls]
    kinds = ["start", *("reload" if each == vehicle.reload else "stop" for each in driven.order)]
    kinds.append("end")
    loads = loads_on_leaving(problem, vehicle, points)
    shown = [call for call, point in enumerate(points) if point != problem.dummy_stop]

    visits = []
    for call in shown:
        arrival_s, begin_s, end_s = times.visits[call]
        is_stop = kinds[call] == "stop" or not problem.has_described_vehicles
        visits.append(
            Visit(points[call] if is_stop else None, arrival_s, begin_s - arrival_s, end_s)
        )
    breaks = [
        TakenBreak(shown.index(slot.call), period.begin_s, period.end_s)
        for slot, period in times.breaks
    ]
    carried = [stop for stop in driven.order if stop not in problem.pickup_of]
    return Round(
        vehicle=vehicle_index + 1,
        visits=visits,
        route=driven.route,
        load=_as_load(problem, problem.demand[carried].sum(axis=0)),
        name=vehicle.name,
        departure_s=times.departure_s,
        breaks=breaks,
        kinds=[kinds[call] for call in shown],
        loads=[_as_load(problem, loads[call]) for call in shown],
    )


def violations_of(
    stops: TourStops, problem: TourProblem, vehicle: int, driven: DrivenRound
) -> list[Violation]:
    violations = []
    for breach in driven.breaches:
        position = breach.point if breach.point in driven.order else None
        reason = describe(breach, stops, problem)
        violations.append(Violation(vehicle + 1, position, breach.limit, reason))
    return violations


def _as_load(problem: TourProblem, amounts: Array) -> Load:
    if problem.load_names == ("",):
        return float(amounts[0])
    return dict(zip(problem.load_names, amounts.tolist(), strict=True))
