"""Files and downloads: users' tables, GIS and GPX files, and the sources of networks.

- `sources.py` loads and saves networks, and `formats.py` lists the kinds of file that they come in.
- `tables/` reads and writes tables, and `lines/` reads a table of road lines.
- `gis/` reads and writes the files of GIS programs.
- `gpx.py` and `device_logs.py` read GPS traces, with `trace_formats.py` and `xml_files.py`.
- `downloads/` has all that uses the network.
"""
