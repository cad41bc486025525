"""Routes between addresses on OpenStreetMap data."""
