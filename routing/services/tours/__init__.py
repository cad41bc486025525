"""Vehicle routing: stops put in a good order, and shared among vehicles.

Start with `service.py`, which takes these steps:

1. `options.py` reads the user's arguments into the `TourProblem` of `problem.py`, with
   `stop_values.py` for what each stop has, and `time_windows.py` for times.
2. `stops.py` snaps the stops to the roads, and makes the matrices of cost and duration.
3. `unserved.py` sets aside the stops that no vehicle could serve, each with its reason.
4. `ordering.py` solves the travelling salesman or vehicle routing problem on the matrices.
5. `driving.py` routes each vehicle through its stops, and times its visits.

`result.py` holds what the user gets.
"""
