"""The rules of each way of travelling: what car, truck, bike and foot make of OSM's tags.

Start with `profile.py`, where a profile is a set of tables. The rules read those tables and the
tags of one OSM element. They know nothing of files or networks.

- `way_rules.py`, `node_rules.py` and `turn_rules.py` each deal with one kind of element.
- `access_rules.py` has what ways and nodes share: access tags, and limits on size and weight.
- `preferences.py` has what makes a road cost more than its duration or length.
- `conditions.py` deals with conditional tags, and `opening_hours.py` with the times in them.
  `vague_times.py` has seasons and school days, and `public_holidays.py` each region's calendar.
- `evaluators.py` hands the rules for ways and nodes to `conditions.py`.
- `tolls.py` tells who pays in which direction.
- `countries.py` tells which country and state a point is in.
- `tag_values.py` parses speeds, sizes and durations, and `road_tags.py` lists what is a road.
- `access.py` and `road_flags.py` hold the constants that a network stores. They import nothing,
  so that a change to a rule does not recompile the kernels that need only these constants.

docs/osm-tags.md and docs/times.md state the same rules for users.
"""
