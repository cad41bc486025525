"""The work of the commands that read tables of locations, and write them again with answers.

Start with `batch_job.py`, the simplest: it opens a table with `routing.io.tables`, looks its
addresses up with `geocoding.py`, asks the `Router`, and writes the rows. `common.py` holds what all
jobs share. These modules import pandas and Arrow, so a command imports them only when it runs.
"""
