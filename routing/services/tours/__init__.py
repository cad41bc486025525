"""Vehicle routing: stops put in a good order, and shared among vehicles.

Start with `service.py`, which takes these steps:

1. `options.py` reads the user's arguments into the `TourProblem` of `problem.py`. `fleet.py` reads
   the `Vehicle`s of `vehicles.py`, or those of `vehicle_table.py`. `stop_values.py`, `demands.py`,
   `skills.py` and `time_windows.py` read what each stop has.
2. `stops.py` snaps the stops and depots to the roads, and makes the matrices between them.
   `hourly_matrices.py` adapts those to speeds by the hour.
3. `unserved.py` sets aside the stops that no vehicle could serve, each with its reason.
4. `ordering.py` solves the travelling salesman or vehicle routing problem on the matrices.
   `solver_model.py` puts the problem in PyVRP's terms, with `break_clock.py` for the breaks.
   If the user gives the order, `edited_order.py` reads it instead.
5. `driving.py` routes each vehicle through its stops. `schedule.py` chooses when it leaves and
   takes its breaks, and `limits.py` finds the limits that a round breaks.
6. `mending.py` takes stops out of a round that breaks a limit. It then lets `insertion.py` try each
   stop that is left out in the finished rounds, and `unserved.py` says what is in its way.

`rounds.py` turns the plan into what the user gets, which is in `result.py`. `visit_table.py` makes
a table of that, `drawing.py` a map, and `sheets.py` pages to print. Reasons, and the notices of
`notices.py`, are `Sentence`s with the values of `phrases.py`, which a sheet can translate.
"""
