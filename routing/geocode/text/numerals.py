"""The numbers that numerals stand for, so that "Quinze", "XV" and "15" are one word."""

from routing.geocode.text import vocabulary

CHINESE_DIGITS = "一二三四五六七八九"
CHINESE_POWERS = {"十": 10, "百": 100}

# Beyond 39, Roman numerals spell too many words: "di", "li", "mix".
_ROMAN_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_ROMAN = {"x" * (value // 10) + _ROMAN_UNITS[value % 10]: value for value in range(1, 40)}


def value_of(word: str) -> int | None:
    """The number that a normalized word stands for, such as 15 for "quinze" or "xv"."""
    return vocabulary.NUMERALS.get(word) or _ROMAN.get(word)


def value_of_pair(tens: str, units: str) -> int | None:
    """The number that two words make together, such as 21 for "twenty" and "first"."""
    high, low = vocabulary.NUMERALS.get(tens, 0), vocabulary.NUMERALS.get(units, 0)
    return high + low if high and high % 10 == 0 and 0 < low < 10 else None


def chinese_value(numeral: str) -> int:
    """The value of a Chinese numeral. 二十三 is 23, and so is 二三."""
    total = digits = 0
    for sign in numeral:
        if sign in CHINESE_POWERS:
            total, digits = total + (digits or 1) * CHINESE_POWERS[sign], 0
        else:
            digits = 10 * digits + CHINESE_DIGITS.index(sign) + 1
    return total + digits
