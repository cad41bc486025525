"""The times of a table's fixes.

`columns.py` chooses the columns, and `reading.py` reads them. It leaves plain numbers to
`digits.py`, and the calendar to `dates.py`. `zones.py` applies a column of time zones.
"""
