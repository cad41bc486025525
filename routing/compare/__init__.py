"""Algorithms and preprocessing, measured side by side. Start with `Router.compare`."""
