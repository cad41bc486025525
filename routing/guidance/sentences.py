"""The tables of English sentences that `instructions` chooses from."""

from typing import NamedTuple

from routing.languages import translatable as _


class Sentences(NamedTuple):
    """The ways to say one manoeuvre, by whether its road and a sign's destinations are known."""

    alone: str
    with_road: str
    with_destinations: str
    with_both: str


COMPASS = (
    # Translators: The points of the compass take the place of {heading}.
    _("north"),
    _("northeast"),
    _("east"),
    _("southeast"),
    _("south"),
    _("southwest"),
    _("west"),
    _("northwest"),
)

UNNAMED_ROADS = {
    # Translators: Roads and squares without a name take the place of {road} and {square}. If the
    # rules of grammar put articles before names, leave the article out here.
    "cycleway": _("the cycle path"),
    "footway": _("the footpath"),
    "path": _("the path"),
    "track": _("the track"),
    "steps": _("the steps"),
    "service": _("the service road"),
    "pedestrian": _("the pedestrian zone"),
}
"""What a road without a name is called, by its class."""

UNNAMED_SQUARES = {
    "platform": _("the platform"),
    "pier": _("the pier"),
    "service": _("the yard"),
    "": _("the square"),
}
"""What a square without a name is called, by its class. The last is for any other class."""

SQUARE_CROSSINGS = {
    "straight": _("Cross {square}"),
    "left": _("Turn left and cross {square}"),
    "sharp left": _("Turn sharp left and cross {square}"),
    "right": _("Turn right and cross {square}"),
    "sharp right": _("Turn sharp right and cross {square}"),
    "uturn": _("Turn back and cross {square}"),
}
"""By the turn onto the square. A slight turn counts as none."""

MANOEUVRES = {
    "left": Sentences(
        _("Turn left"),
        _("Turn left onto {road}"),
        _("Turn left toward {destinations}"),
        _("Turn left onto {road} toward {destinations}"),
    ),
    "left to stay": Sentences(
        _("Turn left"),
        _("Turn left to stay on {road}"),
        _("Turn left toward {destinations}"),
        _("Turn left to stay on {road} toward {destinations}"),
    ),
    "slight left": Sentences(
        _("Turn slight left"),
        _("Turn slight left onto {road}"),
        _("Turn slight left toward {destinations}"),
        _("Turn slight left onto {road} toward {destinations}"),
    ),
    "sharp left": Sentences(
        _("Turn sharp left"),
        _("Turn sharp left onto {road}"),
        _("Turn sharp left toward {destinations}"),
        _("Turn sharp left onto {road} toward {destinations}"),
    ),
    "sharp left to stay": Sentences(
        _("Turn sharp left"),
        _("Turn sharp left to stay on {road}"),
        _("Turn sharp left toward {destinations}"),
        _("Turn sharp left to stay on {road} toward {destinations}"),
    ),
    "keep left": Sentences(
        _("Keep left"),
        _("Keep left onto {road}"),
        _("Keep left toward {destinations}"),
        _("Keep left onto {road} toward {destinations}"),
    ),
    "keep left to stay": Sentences(
        _("Keep left"),
        _("Keep left to stay on {road}"),
        _("Keep left toward {destinations}"),
        _("Keep left to stay on {road} toward {destinations}"),
    ),
    "staggered left": Sentences(
        _("Turn left and at once right"),
        _("Turn left and at once right onto {road}"),
        _("Turn left and at once right toward {destinations}"),
        _("Turn left and at once right onto {road} toward {destinations}"),
    ),
    "staggered left to stay": Sentences(
        _("Turn left and at once right"),
        _("Turn left and at once right to stay on {road}"),
        _("Turn left and at once right toward {destinations}"),
        _("Turn left and at once right to stay on {road} toward {destinations}"),
    ),
    "right": Sentences(
        _("Turn right"),
        _("Turn right onto {road}"),
        _("Turn right toward {destinations}"),
        _("Turn right onto {road} toward {destinations}"),
    ),
    "right to stay": Sentences(
        _("Turn right"),
        _("Turn right to stay on {road}"),
        _("Turn right toward {destinations}"),
        _("Turn right to stay on {road} toward {destinations}"),
    ),
    "slight right": Sentences(
        _("Turn slight right"),
        _("Turn slight right onto {road}"),
        _("Turn slight right toward {destinations}"),
        _("Turn slight right onto {road} toward {destinations}"),
    ),
    "sharp right": Sentences(
        _("Turn sharp right"),
        _("Turn sharp right onto {road}"),
        _("Turn sharp right toward {destinations}"),
        _("Turn sharp right onto {road} toward {destinations}"),
    ),
    "sharp right to stay": Sentences(
        _("Turn sharp right"),
        _("Turn sharp right to stay on {road}"),
        _("Turn sharp right toward {destinations}"),
        _("Turn sharp right to stay on {road} toward {destinations}"),
    ),
    "keep right": Sentences(
        _("Keep right"),
        _("Keep right onto {road}"),
        _("Keep right toward {destinations}"),
        _("Keep right onto {road} toward {destinations}"),
    ),
    "keep right to stay": Sentences(
        _("Keep right"),
        _("Keep right to stay on {road}"),
        _("Keep right toward {destinations}"),
        _("Keep right to stay on {road} toward {destinations}"),
    ),
    "staggered right": Sentences(
        _("Turn right and at once left"),
        _("Turn right and at once left onto {road}"),
        _("Turn right and at once left toward {destinations}"),
        _("Turn right and at once left onto {road} toward {destinations}"),
    ),
    "staggered right to stay": Sentences(
        _("Turn right and at once left"),
        _("Turn right and at once left to stay on {road}"),
        _("Turn right and at once left toward {destinations}"),
        _("Turn right and at once left to stay on {road} toward {destinations}"),
    ),
    "straight": Sentences(
        _("Continue straight"),
        _("Continue straight onto {road}"),
        _("Continue straight toward {destinations}"),
        _("Continue straight onto {road} toward {destinations}"),
    ),
    "straight to stay": Sentences(
        _("Continue straight"),
        _("Continue straight to stay on {road}"),
        _("Continue straight toward {destinations}"),
        _("Continue straight to stay on {road} toward {destinations}"),
    ),
    "new name": Sentences(
        _("Continue"),
        _("Continue onto {road}"),
        _("Continue toward {destinations}"),
        _("Continue onto {road} toward {destinations}"),
    ),
    "notification": Sentences(
        _("Continue"),
        _("Continue on {road}"),
        _("Continue toward {destinations}"),
        _("Continue on {road} toward {destinations}"),
    ),
    "merge": Sentences(
        _("Merge"),
        _("Merge onto {road}"),
        _("Merge toward {destinations}"),
        _("Merge onto {road} toward {destinations}"),
    ),
    "u-turn": Sentences(
        _("Make a U-turn"),
        _("Make a U-turn onto {road}"),
        _("Make a U-turn toward {destinations}"),
        _("Make a U-turn onto {road} toward {destinations}"),
    ),
    "turn back": Sentences(
        _("Turn back"),
        _("Turn back on {road}"),
        _("Turn back toward {destinations}"),
        _("Turn back on {road} toward {destinations}"),
    ),
    "enter roundabout": Sentences(
        _("Enter the roundabout"),
        _("Enter the roundabout"),
        _("Enter the roundabout toward {destinations}"),
        _("Enter the roundabout toward {destinations}"),
    ),
    "roundabout": Sentences(
        # Translators: Here {exit} counts the exits, so most languages need an ordinal.
        _("At the roundabout, take exit {exit}"),
        _("At the roundabout, take exit {exit} onto {road}"),
        _("At the roundabout, take exit {exit} toward {destinations}"),
        _("At the roundabout, take exit {exit} onto {road} toward {destinations}"),
    ),
    "roundabout left": Sentences(
        _("At the roundabout, go left and take exit {exit}"),
        _("At the roundabout, go left and take exit {exit} onto {road}"),
        _("At the roundabout, go left and take exit {exit} toward {destinations}"),
        _("At the roundabout, go left and take exit {exit} onto {road} toward {destinations}"),
    ),
    "roundabout right": Sentences(
        _("At the roundabout, go right and take exit {exit}"),
        _("At the roundabout, go right and take exit {exit} onto {road}"),
        _("At the roundabout, go right and take exit {exit} toward {destinations}"),
        _("At the roundabout, go right and take exit {exit} onto {road} toward {destinations}"),
    ),
    "ramp straight": Sentences(
        _("Take the ramp"),
        _("Take the ramp onto {road}"),
        _("Take the ramp toward {destinations}"),
        _("Take the ramp onto {road} toward {destinations}"),
    ),
    "ramp left": Sentences(
        _("Take the ramp on the left"),
        _("Take the ramp on the left onto {road}"),
        _("Take the ramp on the left toward {destinations}"),
        _("Take the ramp on the left onto {road} toward {destinations}"),
    ),
    "ramp right": Sentences(
        _("Take the ramp on the right"),
        _("Take the ramp on the right onto {road}"),
        _("Take the ramp on the right toward {destinations}"),
        _("Take the ramp on the right onto {road} toward {destinations}"),
    ),
    "exit straight": Sentences(
        _("Take the exit"),
        _("Take the exit onto {road}"),
        _("Take the exit toward {destinations}"),
        _("Take the exit onto {road} toward {destinations}"),
    ),
    "exit left": Sentences(
        _("Take the exit on the left"),
        _("Take the exit on the left onto {road}"),
        _("Take the exit on the left toward {destinations}"),
        _("Take the exit on the left onto {road} toward {destinations}"),
    ),
    "exit right": Sentences(
        _("Take the exit on the right"),
        _("Take the exit on the right onto {road}"),
        _("Take the exit on the right toward {destinations}"),
        _("Take the exit on the right onto {road} toward {destinations}"),
    ),
    "named exit straight": Sentences(
        # Translators: Here {exit} is the name of a motorway's exit.
        _("Take the exit ({exit})"),
        _("Take the exit ({exit}) onto {road}"),
        _("Take the exit ({exit}) toward {destinations}"),
        _("Take the exit ({exit}) onto {road} toward {destinations}"),
    ),
    "named exit left": Sentences(
        _("Take the exit ({exit}) on the left"),
        _("Take the exit ({exit}) on the left onto {road}"),
        _("Take the exit ({exit}) on the left toward {destinations}"),
        _("Take the exit ({exit}) on the left onto {road} toward {destinations}"),
    ),
    "named exit right": Sentences(
        _("Take the exit ({exit}) on the right"),
        _("Take the exit ({exit}) on the right onto {road}"),
        _("Take the exit ({exit}) on the right toward {destinations}"),
        _("Take the exit ({exit}) on the right onto {road} toward {destinations}"),
    ),
    "numbered exit straight": Sentences(
        # Translators: Here {exit} is as on the sign, such as "12b" or "12 (Vaduz)".
        _("Take exit {exit}"),
        _("Take exit {exit} onto {road}"),
        _("Take exit {exit} toward {destinations}"),
        _("Take exit {exit} onto {road} toward {destinations}"),
    ),
    "numbered exit left": Sentences(
        _("Take exit {exit} on the left"),
        _("Take exit {exit} on the left onto {road}"),
        _("Take exit {exit} on the left toward {destinations}"),
        _("Take exit {exit} on the left onto {road} toward {destinations}"),
    ),
    "numbered exit right": Sentences(
        _("Take exit {exit} on the right"),
        _("Take exit {exit} on the right onto {road}"),
        _("Take exit {exit} on the right toward {destinations}"),
        _("Take exit {exit} on the right onto {road} toward {destinations}"),
    ),
}
"""By the kind of manoeuvre. "To stay" is for a turn that keeps to the same road."""
