"""Searches between snapped points: one to one, and many to many."""
