"""The options that choose the language and the units of directions."""

from dataclasses import dataclass
from typing import Annotated, Any

from typer import Option

from routing.languages import Wording, language_codes, wording_for


@dataclass(frozen=True)
class WordingOptions:
    """How to word directions. A wrong value is refused at once, before any data is loaded."""

    language: Annotated[
        str | None,
        Option(metavar="CODE", help=f"The language of the answer: {', '.join(language_codes())}."),
    ] = None
    units: Annotated[
        str | None, Option(metavar="metric|imperial", help="Kilometres, or feet and miles.")
    ] = None

    def __post_init__(self) -> None:
        self.wording()

    def wording(self) -> Wording:
        return wording_for(self.language, self.units)

    def keywords(self) -> dict[str, Any]:
        """The options as the keywords of a result's `directions`, `to_dict`, `map` and `save`."""
        return {"language": self.language, "units": self.units}
