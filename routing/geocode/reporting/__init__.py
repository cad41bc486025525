"""What the user reads about a look-up.

Start at labels.py, which names a result. notices.py says how the result departs from the text, and
not_found.py why there is none.
"""
