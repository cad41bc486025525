"""Sentences, numbers and units for one reader. Start with `wording_for`."""

import datetime
import math
from collections.abc import Sequence
from functools import lru_cache

from routing.errors import InputError, quoted
from routing.languages.catalogue import (
    GRAMMAR_MESSAGE,
    SOURCE_LANGUAGE,
    language_codes,
    read_translations,
)
from routing.support.arguments import checked_text

_UNITS_BY_NAME = {"metric": "metric", "km": "metric", "imperial": "imperial", "miles": "imperial"}
_FOOT_M, _MILE_M = 0.3048, 1609.344
_CLDR_UNITS = {
    "m": "length-meter", "km": "length-kilometer", "ft": "length-foot", "mi": "length-mile",
    "h": "duration-hour", "min": "duration-minute", "s": "duration-second",
}  # fmt: skip


def translatable(message: str) -> str:
    """Mark a sentence in a table for the catalogues. `Wording.text` translates it later."""
    return message


class Wording:
    """How to put things to a reader. This class writes English, and its subclass all else.

    Values are put into a sentence once, as they are, so a name may hold braces or percent signs.
    """

    is_english = True

    def __init__(self, locale: str, units: str) -> None:
        self.locale = locale
        """The language as Babel names it, such as de_CH."""
        self.units = units
        """Either "metric", for metres and kilometres, or "imperial", for feet and miles."""

    @property
    def language(self) -> str:
        """The language as HTML and HTTP name it, such as de-CH."""
        return self.locale.replace("_", "-")

    def text(self, message: str, /, **values: object) -> str:
        """A whole sentence or a heading, with `values` for its placeholders, such as {road}."""
        return message.format_map(values)

    def plural(self, singular: str, plural: str, count: int, /, **values: object) -> str:
        """As `text`, in the form that goes with a count. The placeholder {count} shows that."""
        return (singular if count == 1 else plural).format(count=self.number(count), **values)

    def number(self, value: float, decimals: int = 0) -> str:
        """A number with its thousands marked."""
        return f"{value:,.{decimals}f}"

    def one_of(self, choices: Sequence[str]) -> str:
        """A list such as "1 or 3"."""
        return " or ".join(choices)

    def distance(self, metres: float) -> str:
        """A length such as "80 m" or "1.25 mi". Feet are for less than a tenth of a mile."""
        if math.isnan(metres):
            return self.text("unknown")
        if self.units == "imperial":
            if metres < _MILE_M / 10:
                return self._quantity(metres / _FOOT_M, "ft")
            return self._quantity(metres / _MILE_M, "mi", decimals=2)
        if metres < 999.5:
            return self._quantity(metres, "m")
        return self._quantity(metres / 1000, "km", decimals=2)

    def short_distance(self, metres: float) -> str:
        """As `distance`, but never in kilometres. It is for the gap to a road."""
        if self.units == "imperial":
            return self._quantity(metres / _FOOT_M, "ft")
        return self._quantity(metres, "m")

    def height(self, metres: float) -> str:
        """As `short_distance`, with the thousands marked in English too."""
        figure, symbol = (metres / _FOOT_M, "ft") if self.units == "imperial" else (metres, "m")
        return f"{figure:,.0f} {symbol}" if self.is_english else self._quantity(figure, symbol)

    def duration(self, seconds: float, *, with_seconds: bool = True) -> str:
        """A time such as "2 h 5 min" or "5 min 10 s". From an hour on, it has no seconds."""
        if math.isnan(seconds):
            return self.text("unknown")
        minutes, rest_s = divmod(round(seconds), 60) if with_seconds else (round(seconds / 60), 0)
        if minutes >= 60:
            return f"{self._quantity(minutes // 60, 'h')} {self._quantity(minutes % 60, 'min')}"
        if not with_seconds:
            return self._quantity(minutes, "min")
        rest = self._quantity(rest_s, "s")
        return f"{self._quantity(minutes, 'min')} {rest}" if minutes else rest

    def date(self, day: datetime.date) -> str:
        """A date in full, with its day of the week."""
        from babel.dates import format_date

        return format_date(day, "full", self.locale)

    def _quantity(self, value: float, symbol: str, decimals: int = 0) -> str:
        return f"{value:.{decimals}f} {symbol}"


class _TranslatedWording(Wording):
    """Sentences from a catalogue, and numbers and units from Babel."""

    is_english = False

    def __init__(self, locale: str, units: str, catalogue_code: str) -> None:
        from routing.languages.grammar import Grammar

        super().__init__(locale, units)
        self._translations = read_translations(catalogue_code)
        self._grammar = Grammar(self._translations.gettext(GRAMMAR_MESSAGE))

    def text(self, message: str, /, **values: object) -> str:
        return self._grammar.format(self._translations.gettext(message), **values)

    def plural(self, singular: str, plural: str, count: int, /, **values: object) -> str:
        translation = self._translations.ngettext(singular, plural, count)
        return self._grammar.format(translation, count=self.number(count), **values)

    def number(self, value: float, decimals: int = 0) -> str:
        from babel.numbers import format_decimal

        return format_decimal(round(value, decimals), _number_pattern(decimals), self.locale)

    def one_of(self, choices: Sequence[str]) -> str:
        from babel.lists import format_list

        return format_list(choices, "or", self.locale)

    def _quantity(self, value: float, symbol: str, decimals: int = 0) -> str:
        from babel.units import format_unit

        unit, pattern = _CLDR_UNITS[symbol], _number_pattern(decimals)
        return format_unit(round(value, decimals), unit, "short", pattern, self.locale)


ENGLISH = Wording(SOURCE_LANGUAGE, "metric")
"""The default wording."""


def wording_for(language: str | None = None, units: str | None = None) -> Wording:
    """The wording that a user has asked for.

    Args:
        language: A code such as "de". With a region, as in "de-CH", numbers and dates follow that
            region. The default is English.
        units: "metric" or "km", which is the default, or "imperial" or "miles".

    Raises:
        InputError: There is no catalogue for the language, or the units are others.
    """
    if language is None and units is None:
        return ENGLISH
    return _cached_wording(
        SOURCE_LANGUAGE if language is None else checked_text("language", language),
        "metric" if units is None else checked_text("units", units),
    )


@lru_cache(64)
def _cached_wording(language: str, units_name: str) -> Wording:
    units = _UNITS_BY_NAME.get(units_name.lower())
    if units is None:
        raise InputError(
            f"units is {quoted(units_name)}.", "Give metric, or imperial for feet and miles."
        )
    if language == SOURCE_LANGUAGE:
        return Wording(language, units)

    from babel import Locale, UnknownLocaleError

    unknown_language = InputError(
        f"There are no directions in the language {quoted(language)}.",
        f"Give one of {', '.join(language_codes())}.",
    )
    try:
        locale = Locale.parse(language.replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        raise unknown_language from None
    code = str(locale) if str(locale) in language_codes() else locale.language
    if code not in language_codes():
        raise unknown_language
    if code == SOURCE_LANGUAGE:
        return Wording(str(locale), units)
    return _TranslatedWording(str(locale), units, code)


def _number_pattern(decimals: int) -> str:
    return f"#,##0.{'0' * decimals}" if decimals else "#,##0"
