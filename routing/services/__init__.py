"""A folder for each question that `Router` answers: its `service.py`, and its `result.py`."""
