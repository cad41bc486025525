"""`Router.accessibility`: how many opportunities each origin has within some times.

`service.py` reads the arguments and calls the many-to-many driver. `reducer.py` adds up the places
as their trips are found. `place_weights.py` reads the user's weights.
"""
