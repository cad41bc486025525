"""The files of GIS programs, through GDAL.

Start with `reading.py`, which uses `layers.py` and `completeness.py`, or with `writing.py`.
Libraries are imported on use, since many jobs import these modules and then meet no GIS file.
"""
