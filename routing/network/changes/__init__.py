"""From what a user wants changed about the roads to new weights, or a new network."""
