"""A folder for each question that `Router` answers.

In each folder, `service.py` has the function that `Router` calls, and `result.py` has what it
returns. Every result has `notices`, `save` and `to_dict`, and one with rows has `to_frame`. The
modules beside the folders are what results share.
"""
