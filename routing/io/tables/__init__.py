"""Users' tables, read and written in the same way for Python, the command and HTTP."""
