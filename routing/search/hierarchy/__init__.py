"""Contraction hierarchies: building them, and searching them."""
