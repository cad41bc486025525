"""Reading the usual lines of a DIMACS file, which is forty times as fast when compiled."""

from routing.support.arrays import Array
from routing.support.jit import kernel

UNUSUAL = -1

_NEWLINE, _SPACE, _MINUS, _ZERO, _NINE, _COMMENT = b"\n -09c"
_MAX_BEFORE_LAST_DIGIT = 10**17


@kernel
def scan_lines(text: Array, letter: int, numbers: Array) -> tuple[int, int]:
    """Read lines that have this letter and three whole numbers, into the columns of `numbers`.

    `text` is bytes that end in a newline. Blank lines and comments are skipped.

    Returns:
        How many lines of data there were, or UNUSUAL if any line is of another form. And how many
        lines there were in all.
    """
    at = row = line_count = 0
    while at < len(text):
        if text[at] == _COMMENT:
            while text[at] != _NEWLINE:
                at += 1
        elif text[at] == letter:
            at += 1
            for column in range(3):
                field_start = at
                while text[at] <= _SPACE and text[at] != _NEWLINE:
                    at += 1
                is_spaced, is_negative = at > field_start, text[at] == _MINUS
                at += is_negative
                first_digit, value = at, 0
                while _ZERO <= text[at] <= _NINE and value < _MAX_BEFORE_LAST_DIGIT:
                    value = 10 * value + text[at] - _ZERO
                    at += 1
                if at == first_digit or not is_spaced:
                    return UNUSUAL, 0
                numbers[column, row] = -value if is_negative else value
            row += 1
        while text[at] != _NEWLINE:
            if text[at] > _SPACE:
                return UNUSUAL, 0
            at += 1
        at += 1
        line_count += 1
    return row, line_count
