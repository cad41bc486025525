"""Files and downloads: users' tables, GIS and GPX files, and the sources of networks."""
