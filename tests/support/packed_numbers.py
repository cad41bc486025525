"""A decoder for the numbers in a map's page, which shares no code with the encoder."""

import re

import numpy as np

DIGITS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"


def unpack(text):
    """The integers that a packed text stands for.

    The text holds the difference between each integer and the one before, with its sign in the
    lowest bit. Each character carries five bits, the lowest first. A character from the second
    half of `DIGITS` means that the number goes on.
    """
    differences = []
    for number in re.findall(r"[G-Z0-9_-]*[a-zA-F]", text):
        value = sum(DIGITS.index(digit) % 32 << 5 * place for place, digit in enumerate(number))
        differences.append(-(value + 1) // 2 if value % 2 else value // 2)
    return np.cumsum(differences, dtype=int)
