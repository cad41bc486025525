"""The trip that the manual shows on the sample of Helsinki."""

ORIGIN, TARGET = "Unioninkatu 34", "Fredrikinkatu 32"


TRIP = {"from": ORIGIN, "to": TARGET}
