"""Text to places: coordinates, and addresses from the extract itself."""
