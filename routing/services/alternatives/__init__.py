"""`Router.alternatives`: the best route, and others that a person might take.

This is the via-node method of Abraham, Delling, Goldberg and Werneck, "Alternative Routes in Road
Networks". An alternative is the best path to some *via state*, and the best path on from there.
`via_nodes.py` chooses the via states to try, and `candidates.py` tests each path for stretch,
sharing and local optimality.
"""
