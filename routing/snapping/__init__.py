"""From users' locations to points on roads, and from those to the seeds of a search."""
