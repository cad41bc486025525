"""OSM files to roads, addresses, places and the scenery of maps."""
