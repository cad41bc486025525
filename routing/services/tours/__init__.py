"""Stops put in a good order, and shared among vehicles. `planning` leads through the steps."""
