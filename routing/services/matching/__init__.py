"""Map matching: from GPS fixes to the roads that were travelled.

The method is a hidden Markov model, after Newson and Krumm, "Hidden Markov Map Matching Through
Noise and Sparseness" (2009). Start with `service.py`, which takes these steps:

1. `fixes.py` reads the user's table, with `times/`, `accuracies.py` and `travel_order.py`.
   `clock_jumps.py` mends the times of a clock that was set on the way.
2. `gaps.py` marks the silences at which a trace is split.
3. `matcher.py` runs the compiled kernels, whose terms and records are explained in `model.py`.
   `turning_points.py` gives more weight to the fixes at which a trace turns back.
   For each fix, `viterbi.py` finds its `candidates.py` and the `transitions.py` that lead to them.
   `backtracking.py` then follows the likeliest transitions from the last fix to the first.
4. `routes.py` measures the matched roads, and cuts them into ordinary routes.
5. `result.py` presents them, with `edge_times.py`, `speeds.py` and `drawing.py`.
   `hourly_speeds.py` learns speeds for each hour of the day.
"""
