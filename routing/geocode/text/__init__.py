"""Tokenizing and normalizing text, in the same way for the names in the data and for queries.

Start at tokens.py. It normalizes words with spelling.py, and expands them with numerals.py and the
word lists of vocabulary.py. house_numbers.py reads a house number from tokens.
"""
