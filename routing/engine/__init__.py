"""What all queries share. Read it in this order:

- `engine.py`: a network with its addresses, and whatever holds for any weights.
- `scenario.py`: an engine under one set of weights, with the preprocessing for those.
- `context.py`: a scenario together with the options of one call.
- `planner.py`: which search serves a query, and when preprocessing pays.
- `workspace.py`: the memory that one thread's searches write to.
- `executors.py` and `cluster.py`: running blocks of work on threads, or on Dask.
"""
