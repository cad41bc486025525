"""OSM files to roads, addresses, places and the scenery of maps.

`reader.py` turns a file into tables of nodes, ways and relations, with the help of `opl.py`,
`tags.py` and `xml_marks.py`. `updates.py` applies OSM changes first. Four jobs build on the reader,
and each has one module to start from.

- **Roads:** `road_network.py`. It selects elements with `road_elements.py`, and applies the rules
  of `routing.profiles` with `rule_evaluation.py`. `restrictions.py`, `one_way_gates.py`,
  `durations.py`, `ferries.py`, `squares.py`, `elevation.py`, `driving_side.py`, `borders.py` and
  `motorway_exits.py` each add one thing. `rasters.py` reads the heights for `elevation.py`.
- **Addresses,** which `routing.geocode` indexes: `addresses.py`, with `names.py`, `streets.py`,
  `outlines.py` and `interpolation.py`.
- **Places with some tag,** such as all pharmacies: `places.py`.
- **Scenery,** which is the water, parks and labels of a map: `scenery_shapes.py`, with
  `scenery_tags.py`, `shores.py` and `levels_of_detail.py`.

Throughout, a *row* is a position in one of the reader's tables, and an *id* is OSM's own number.
"""
