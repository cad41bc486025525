"""The small print under a Matplotlib figure: what its result is for, and the result's notices."""

import textwrap
from collections.abc import Sequence

from matplotlib.axes import Axes

_CHARACTERS_PER_INCH = 15  # in Matplotlib's "small" type
_NOTES_SCALE = 1.2  # The notes are in "x-small" type, of which this much more fits into a line.


def characters_across(axes: Axes) -> int:
    """How many small characters fit into a line that is as wide as the axes."""
    width_in = axes.get_position(original=True).width * axes.figure.bbox.width / axes.figure.dpi
    return max(20, round(_CHARACTERS_PER_INCH * width_in))


def write_notes(axes: Axes, notes: Sequence[str]) -> None:
    """Write each note on lines of its own, under the label of the x axis."""
    if not notes:
        return
    width = round(_NOTES_SCALE * characters_across(axes))
    axes.annotate(
        "\n".join(textwrap.fill(note, width) for note in notes),
        xy=(0.5, 0),
        xycoords=axes.xaxis.label,
        xytext=(0, -4),
        textcoords="offset points",
        ha="center",
        va="top",
        fontsize="x-small",
        color="#555555",
        parse_math=False,
    )
