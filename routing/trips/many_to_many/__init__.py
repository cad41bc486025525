"""The trips from every origin to every target. Matrices, nearest places, accessibility, flows and
tours are all this one query, with different reducers. Three parts share the work:

- A *searcher* (`searcher.py`) finds the costs between snaps. There are five: by a hierarchy and
  by trees (`bucket_search.py`), by sweeps (`sweep_search.py`), within a time (`bounded_search.py`),
  and for the few nearest (`nearest_search.py`). Each declares its effort, and the planner takes the
  quickest.
- A *reducer* (`reducer.py`) says which trips it needs, and is handed each one inside the kernel. It
  keeps, adds up or drops it, so a billion trips need never be held. Each service has its own.
- The *driver* (`driver.py`) joins the two. It cuts the work into blocks (`blocks.py`), runs those
  on threads or on Dask, shows progress, and minds timed rules. Its kernels (`trip_rules.py`) apply
  the rule for trip ends.

Start with `driver.many_to_many`.
"""
