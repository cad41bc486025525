"""From parsed addresses to ranked candidates.

Start at candidates.py, which defines the result. address_matcher.py finds candidates, with the help
of house_finder.py, postcodes.py and town_check.py, and ranking.py chooses among them.
partial_matcher.py is the fallback for an address with lines that the map lacks.
"""
