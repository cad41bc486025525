"""Two results of one question, compared: the differences, who gains and who loses, and a page.

`service.py` checks that they can be compared. `origins.py` compares results with a row for each
origin, and `edges.py` those with a row for each edge, whose trips `pairs.py` compares. What has
changed between the two is not asked of the user: `road_changes.py` and `locations.py` find it.
"""
