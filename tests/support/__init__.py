"""Helpers, constants and oracles that several test modules share."""
