"""Road data to a network. Every importer delivers the same table of roads."""
