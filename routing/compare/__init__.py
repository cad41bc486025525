"""Algorithms and their preprocessing, measured side by side.

Start with `service.py`, which is what `Router.compare` calls. It chooses the `variants.py` to
compare and the `trips.py` to run them on. `timing.py` times every query, and `summary.py` reduces
those times to the table of a `Comparison`. `display.py` puts that into words for the terminal,
`report.py` makes a page of it, and `latex.py` a table for a paper. `charts.py` draws the charts,
and `figures.py` lays them out and writes them.
"""
