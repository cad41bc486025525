"""Lining text up in a terminal, where a Korean or Chinese character takes two columns."""

from unicodedata import east_asian_width


def display_width(text: str) -> int:
    return len(text) + sum(east_asian_width(character) in ("W", "F") for character in text)


def left_aligned(text: str, width: int) -> str:
    return text + " " * (width - display_width(text))


def right_aligned(text: str, width: int) -> str:
    return " " * (width - display_width(text)) + text
