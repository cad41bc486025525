"""Builds the address index from the gazetteer that importers/osm/addresses.py reads from a file.

Start at `index_of` in builder.py. It puts all features into one table (feature_table.py), finds the
areas that each lies in (locales.py), groups the features into sites, and files each site under the
keys of its names (keys.py). Look-ups never import this folder, which needs SciPy and Shapely.
"""

from routing.geocode.indexing.builder import build_index, build_street_index

__all__ = ["build_index", "build_street_index"]
