"""How well a typed house number was found. A lower grade is better."""

EXACT = 0
"""The number is mapped as it was typed."""
INCLUDED = 1
"""A mapped range includes the number, or it is a flat in a mapped house."""
NOT_ASKED = 2
"""No number was typed."""
ON_INTERPOLATION_LINE = 3
"""The number lies on a mapped `addr:interpolation` line."""
SAME_DIGITS = 4
"""The position is that of a house with the same leading digits, such as 12 for 12c."""
BETWEEN_NEIGHBOURS = 5
"""The position is interpolated between a lower and a higher number."""
MISSING = 6
"""The number could not be placed, so the result is the street itself."""
