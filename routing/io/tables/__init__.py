"""Users' tables, read and written in the same way for Python, the command and HTTP.

Start with `locations.py`, which is what a `Router` calls. A file is read in three steps:

1. `reading.py` opens any format as a header and chunks of cells, with `sheets.py` for CSV files
   and workbooks, and `shape_columns.py` for the shapes of GIS files.
2. `columns.py` chooses the columns of locations. `column_meanings.py` reads their names, with
   the words in `headers.py` and `coordinate_names.py`.
3. `location_cells.py` turns the cells of those columns into points and addresses, and `numbers.py`
   turns cells into numbers.

A tour's further columns are found by `stop_columns.py`, from the names in `stop_headers.py`, and
their times are read by `time_cells.py`. `vehicle_columns.py` finds those of its vehicles.
`unused_columns.py` names the columns that a job passes over.

The commands take these steps a chunk at a time. `frames.py` takes them for whole DataFrames.
`demand_files.py`, `edge_value_files.py` and `traces.py` read the tables that are not lists of
places, and `road_files.py` reads the files that change roads. Tables are written by `writing.py`,
with `csv_output.py` and `xlsx_output.py`, in the blocks of rows that `blocks.py` defines.
`stop_lists.py` reads the short lists that are pasted into the live page, or dropped on it.
"""
