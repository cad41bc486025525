"""Map matching: from GPS fixes to the roads that were travelled.

`fixes` reads a user's table. `viterbi` scores the `candidates` of each fix under the `model`, and
`paths` follows the best of them. `matcher` runs those kernels, and `result` presents what they
found, with `routes`, `speeds` and `drawing`.
"""
