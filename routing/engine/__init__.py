"""Queries on a network: what `Router` calls."""
