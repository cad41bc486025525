"""Searches between snapped points. Every service stands on one of these three:

- `one_to_one.py` finds one leg, with its path and its line.
- `pairs.py` finds the trip from each origin to the target in the same row.
- `many_to_many/` finds the trips from every origin to every target, and hands them to a reducer.

Each first searches under the weights of one moment. If a speed or a rule changes on the way,
`timed_legs.py` or `many_to_many/across_periods.py` searches again, and follows the clock.
`latest_departure.py` and `ban_changes.py` deal with trips that a ban makes arrive early.
"""
