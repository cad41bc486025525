"""From tokens to parsed addresses: which words are the street, the number and the town.

Start at components.py, which defines the results. classifier.py finds the possible components, and
grammar.py combines them. phone_numbers.py trims the text beforehand. For a text that does not fit
as typed, typos.py, skipped_spans.py and fuzzy.py give further parses.
"""
