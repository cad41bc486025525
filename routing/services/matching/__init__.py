"""Map matching: from GPS fixes to the roads that were travelled.

The method is a hidden Markov model, after Newson and Krumm, "Hidden Markov Map Matching Through
Noise and Sparseness" (2009). Start with `service.py`, which takes these steps:

1. `fixes.py` reads the user's table, with `fix_times.py` for its column of times.
2. `matcher.py` runs the compiled kernels, whose terms and records are explained in `model.py`.
   For each fix, `viterbi.py` finds its `candidates.py` and the `transitions.py` that lead to them.
   `backtracking.py` then follows the likeliest transitions from the last fix to the first.
3. `routes.py` measures the matched roads, and cuts them into ordinary routes.
4. `result.py` presents them, with `edge_times.py`, `speeds.py` and `drawing.py`.
"""
