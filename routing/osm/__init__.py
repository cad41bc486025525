"""OSM files to tables, and the rules that read their tags."""
