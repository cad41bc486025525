"""The names and addresses that users type, made fit to send and to compare."""

import re

from anyascii import anyascii

from routing.errors import InputError, quoted


def tidy(what: str, text: object) -> str:
    """The text on one line, with single spaces. `what` names it in the error if it is unusable."""
    if not isinstance(text, str) or not slug(text):
        raise InputError(
            f"{quoted(text)} is no {what}.", "Give it as text, with letters or digits."
        )
    # Undecodable bytes in a command line arrive as surrogates, which cannot be sent.
    return " ".join(text.encode(errors="replace").decode().split())


def slug(text: str) -> str:
    """The text as lower-case ASCII words joined by hyphens, to compare or to use as a file name."""
    return "-".join(re.findall("[a-z0-9]+", anyascii(text).lower()))
