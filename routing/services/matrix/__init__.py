"""`Router.matrix`: the trips from every origin to every target.

`service.py` and `result.py` have the whole matrix, and `sparse.py` has the one with `max_minutes`.
"""
