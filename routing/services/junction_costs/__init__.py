"""The trips between one location and every junction: `costs_from` and `costs_to`."""
