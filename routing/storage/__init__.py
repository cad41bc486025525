"""Files on disk: writing them whole, the array format, and the cache."""
