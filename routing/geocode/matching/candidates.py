"""The candidate: one place that a parsed address could mean, with the evidence for it."""

from typing import NamedTuple

from routing.geocode.index import TOWN_COLUMN, AddressIndex
from routing.geocode.matching import grades
from routing.geocode.parsing.components import ParsedAddress
from routing.geocode.points import Point
from routing.place import Precision


class Candidate(NamedTuple):
    """A site, or a house or crossing on one, that fits a parsed address."""

    site: int
    kind: int
    """The site's kind, such as `STREET`."""
    cluster: int
    """The site's cluster, which all parts of one street or place share."""
    looseness: int
    """How far the typed name strays from the site's, from `FULL` to `FRAGMENT`."""
    area_penalty: int
    """0 if the typed town and postcode are the site's own, and more the less they agree."""
    point: Point
    precision: Precision
    grade: int = grades.NOT_ASKED
    """How well the house number was found. See grades.py."""
    number: str = ""
    """The house number for the label."""
    crossing_site: int | None = None
    """The second street of a crossing."""
    token_count: int = 0
    """How many of the tokens went into the name and the number."""
    address: ParsedAddress = ParsedAddress()
    """The parse that led to this candidate."""
    typo: str = ""
    """The word that was corrected, if one was."""

    @property
    def has_mapped_number(self) -> bool:
        """Whether a house number was typed, and is mapped here."""
        return self.grade <= grades.ON_INTERPOLATION_LINE and self.grade != grades.NOT_ASKED


def name_and_town(index: AddressIndex, candidate: Candidate) -> tuple[str, str]:
    """The name of a candidate's site, and that of its town or "" if the data gives it none."""
    town = index.locale_of(candidate.site)[TOWN_COLUMN]
    return index.texts.at(index.sites.name[candidate.site]), index.texts.at(town)
