"""Plumbing that knows nothing of roads: compiling, arrays, the sphere, progress and threads."""
