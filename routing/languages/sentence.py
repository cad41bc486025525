"""English text that can still be put into another language, once a reader asks for one."""

import re
from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple, Protocol, Self

from routing.languages.wording import ENGLISH, Wording

_ONLY_PLACEHOLDER = "{words}"


class Phrase(Protocol):
    """A value that each language writes in its own way, such as a number or a distance."""

    def text(self, wording: Wording) -> str: ...


class Sentence(str):
    """A string in English, which remembers its message in the catalogues and its values.

    So a notice is a plain string to all who read it, and a driver's sheet can still translate it.
    """

    __slots__ = "_message", "_values"
    _message: str
    _values: dict[str, str | Phrase]

    def __new__(cls, message: str, /, **values: str | Phrase) -> Self:
        sentence = super().__new__(cls, _filled_in(message, values, ENGLISH))
        sentence._message, sentence._values = message, values
        return sentence

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Sentence, self._message, **self._values), ()

    @classmethod
    def of_phrase(cls, phrase: Phrase) -> Self:
        """Just the words of a phrase."""
        return cls(_ONLY_PLACEHOLDER, words=phrase)

    @classmethod
    def joined(cls, parts: Iterable[str], separator: str = " ") -> Self:
        """Several sentences, or the items of a list, each once."""
        return cls.of_phrase(_Joined(tuple(dict.fromkeys(parts)), separator))

    def text(self, wording: Wording) -> str:
        """The sentence for this reader."""
        return _filled_in(self._message, self._values, wording)


class ShortDistance(NamedTuple):
    """The gap between a place and a road."""

    metres: float

    def text(self, wording: Wording) -> str:
        return wording.short_distance(self.metres)


def translated(words: str | Phrase, wording: Wording) -> str:
    """A `Sentence` or a phrase for this reader. Any other string stays as it is."""
    is_plain = isinstance(words, str) and not isinstance(words, Sentence)
    return words if is_plain else words.text(wording)  # type: ignore[return-value, union-attr]


class _Joined(NamedTuple):
    parts: tuple[str, ...]
    separator: str

    def text(self, wording: Wording) -> str:
        return self.separator.join(translated(part, wording) for part in self.parts)


def _filled_in(message: str, values: dict[str, str | Phrase], wording: Wording) -> str:
    texts = {name: translated(value, wording) for name, value in values.items()}
    # A sentence may end with an abbreviated unit, whose full stop then serves for both.
    return re.sub(r"(?<=\w)\.\.$", ".", wording.text(message, **texts))
