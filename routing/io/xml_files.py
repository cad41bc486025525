"""Parsing the XML of GPX, TCX and KML files, with errors in a user's words."""

from typing import NoReturn
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from xml.parsers import expat

from routing.errors import InputError

_FIRST_TAG_WITHIN_BYTES = 16  # This leaves room for a byte order mark and some spaces.
_CUT_OFF_FAULTS = (
    expat.errors.XML_ERROR_NO_ELEMENTS,
    expat.errors.XML_ERROR_UNCLOSED_TOKEN,
    expat.errors.XML_ERROR_PARTIAL_CHAR,
    expat.errors.XML_ERROR_UNCLOSED_CDATA_SECTION,
)


class _DoctypeError(Exception):
    """Stops the parser at a DOCTYPE."""


class _BuilderWithoutDoctype(ElementTree.TreeBuilder):
    """Refuses a DOCTYPE, whose entities could make a small file a huge one."""

    def doctype(self, *_: object) -> NoReturn:
        raise _DoctypeError


def parse_xml(content: bytes, name: str, format_name: str) -> Element:
    """The root of an XML file. An InputError names the file and the format that it should have."""
    try:
        return ElementTree.fromstring(
            content, ElementTree.XMLParser(target=_BuilderWithoutDoctype())
        )
    except ElementTree.ParseError as error:
        cause = _why_not_xml(content, error, format_name)
    except _DoctypeError:
        cause = f"is no {format_name} file: it has a DOCTYPE, as a web page does"
    except (LookupError, ValueError):
        cause = "declares an encoding that cannot be read"
    raise InputError(f"{name} {cause}.", f"Export it again as {format_name}.")


def _why_not_xml(content: bytes, error: ElementTree.ParseError, format_name: str) -> str:
    """What is wrong with a file, in a user's words instead of the parser's."""
    if not content.strip():
        return "is empty"
    if b"<" not in content[:_FIRST_TAG_WITHIN_BYTES]:
        return f"is no {format_name} file"
    line, _ = error.position
    if expat.errors.messages[error.code] in _CUT_OFF_FAULTS:
        return f"is cut off at line {line:,}"
    return f"is damaged in line {line:,}"
