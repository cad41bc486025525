"""`Router.accessibility`: how many opportunities each origin has within some times.

`service.py` reads the arguments. `catchments.py` calls the many-to-many driver, once or, with
competition, twice. `reducer.py` adds up the places as their trips are found, each times its share
from `decay.py`. `place_weights.py` reads the user's weights and population.
"""
