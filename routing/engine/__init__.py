"""What all queries share. Read it in this order:

- `engine.py`: a network with its addresses, and whatever holds for any weights.
- `scenario.py`: an engine under one set of weights, with the preprocessing for those.
- `stored_scenarios.py`: a scenario as artifacts, to save it or to send it to another process.
- `context.py`: a scenario together with the options of one call.
- `planner.py`: which search serves a query, and when preprocessing pays.
- `methods.py` and `preprocessing.py`: the algorithms by name, and what is built for them.
- `workspace.py` and `scratch.py`: the memory that one thread's searches write to.
- `timeline.py` and `time_window.py`: when speeds and rules change, and searching across that.
- `forced_penalties.py` and `weight_bounds.py`: what a search that stops early must know.
- `network_view.py`: what a result keeps of its router.
- `executors.py` and `cluster.py`: running blocks of work on threads, or on Dask.
"""
