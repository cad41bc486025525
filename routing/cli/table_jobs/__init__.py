"""The commands that read tables of locations, and write them again with their answers."""
