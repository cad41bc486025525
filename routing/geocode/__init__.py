"""Turns text into places: pasted coordinates, and addresses that the extract itself holds.

Start at `Geocoder.geocode` in geocoder.py. It looks "12 N Main St, Springfield" up in five stages:

1. **Tokenize** (text/tokens.py). The text becomes the tokens 12, n, main, st and springfield. Each
   is normalized and has its expansions, so "st" also stands for "street" and "saint".
2. **Classify** (parsing/classifier.py). Runs of tokens are looked up in the index, and labelled as
   every component that they could be: 12 is a house number, "n main st" the name of a street, and
   springfield an area or a place.
3. **Parse** (parsing/grammar.py). Each way to cover all the tokens with components, in an order
   that people use, is a `ParsedAddress`.
4. **Match** (matching/address_matcher.py). Each street of that name that lies in Springfield gives
   a `Candidate`. Number 12 is found on it, or interpolated between its neighbours.
5. **Rank** (matching/ranking.py). The candidates with the best score remain, and those that are
   one place mapped several times are merged.

If one candidate is left, reporting/ gives it a label and notices, and it becomes a `Place`. If
several are, the address is ambiguous. If none is, the search runs again leniently: it corrects one
typo (parsing/typos.py), or skips lines such as a company's name (matching/partial_matcher.py).
If that fails too, the error offers near matches (parsing/fuzzy.py). A wrong place is worse than
none, so the geocoder never guesses among candidates.

Beside the stages:

- index.py defines the index, and the words *site*, *locale* and *key* that all stages use.
- indexing/ builds the index from an OSM file, and lexicon.py searches its keys.
- points.py measures distances between single points.
- towns.py knows the world's towns, for checking those that the extract does not name.
- coordinates.py reads "47.14, 9.52" and links to maps, for which no index is needed.
"""
