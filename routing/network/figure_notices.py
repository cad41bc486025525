"""What a graph file leaves unsaid about its figures, which results must repeat."""

from typing import NamedTuple

from routing.storage.artifacts import stored

FIGURE_NOTICES = "figure-notices"


@stored(version=1)
class FigureNotices(NamedTuple):
    """A sentence for each of "durations", "distances" and "costs" that needs one."""

    by_figure: dict[str, str]
