"""OSM files to tables, the rules that read their tags, and downloads."""
