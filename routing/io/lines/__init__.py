"""A user's table of road lines, from a file or from memory, as a network.

Start at `artifacts_of_lines` in loading.py. `options.py` has what the user may say about the table,
and `files.py` reads it. `column_choice.py` decides which column gives what, and `attributes.py` and
`speeds.py` read those columns. `importers/lines/` then joins the lines.
"""
