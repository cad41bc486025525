"""Sentences, grammar, numbers and units in each language."""

import datetime
import subprocess
import sys

import pytest

from routing import InputError
from routing.guidance.instructions import instruction_for
from routing.guidance.sentences import MANOEUVRES, SQUARE_CROSSINGS
from routing.languages import ENGLISH, Wording, language_codes, wording_for
from tests.support.every_step import PLAIN_STEP, every_step

AWKWARD_NAME = "{road} {0} 100% %s %(name)s {"


def sentence(language, **fields):
    return instruction_for(PLAIN_STEP._replace(**fields), wording_for(language))


def test_the_made_up_steps_reach_every_manoeuvre():
    messages = set()

    class RecordingWording(Wording):
        def text(self, message, /, **values):
            messages.add(message)
            return message

    for step in every_step("Mill Lane"):
        instruction_for(step, RecordingWording("en", "metric"))
    in_tables = {text for sentences in MANOEUVRES.values() for text in sentences}
    assert in_tables | set(SQUARE_CROSSINGS.values()) <= messages


@pytest.mark.parametrize("language", language_codes()[1:])
def test_every_manoeuvre_has_a_sentence_in_which_the_name_stays_text(language):
    wording = wording_for(language)
    for step in every_step(AWKWARD_NAME):
        text, english = instruction_for(step, wording), step.instruction
        assert text != english
        assert text.count(AWKWARD_NAME) == english.count(AWKWARD_NAME)
        rest = text.replace(AWKWARD_NAME, "name")
        assert not any(mark in rest for mark in ("{", "}", "None", "  ")), text
        assert text == text.strip()
        assert not text[0].islower()


@pytest.mark.parametrize(
    ("language", "fields", "expected"),
    [
        ("de", {"name": "Landstrasse", "ref": "L1"}, "links auf die Landstrasse (L1) ab"),
        ("de", {"name": "Mühleweg"}, "auf den Mühleweg ab"),
        ("de", {"name": "Mühleweg", "action": "continue"}, "um auf dem Mühleweg zu bleiben"),
        ("de", {"name": "Zürcher Straße", "action": "depart"}, "auf der Zürcher Straße Richtung"),
        ("de", {"name": "Alte Gasse", "action": "depart"}, "auf „Alte Gasse“ Richtung"),
        ("de", {"name": "Im Rietle"}, "auf „Im Rietle“ ab"),
        ("de", {"ref": "A 13"}, "auf die A 13 ab"),
        (
            "de",
            {"name": "Au-Straße", "road_class": "cycleway", "sidepath": True},
            "auf den Radweg entlang der Au-Straße ab",
        ),
        ("fr", {"name": "Rue Grimaldi"}, "sur la Rue Grimaldi"),
        ("fr", {"name": "Allée Lazare"}, "sur l’Allée Lazare"),
        ("fr", {"name": "Boulevard Albert 1er"}, "sur le Boulevard Albert 1er"),
        ("fr", {"leads_to": "Èze"}, "en direction d’Èze"),
        ("fr", {"leads_to": "Le Havre"}, "gauche direction Le Havre"),
        ("es", {"name": "Paseo del Prado", "action": "merge"}, "Incorpórese al Paseo del Prado"),
        ("es", {"name": "Calle Mayor", "action": "merge"}, "Incorpórese a la Calle Mayor"),
        ("pt", {"name": "Rua Augusta", "action": "new name"}, "Continue pela Rua Augusta"),
        ("pt", {"name": "Largo do Arouche", "action": "merge"}, "Entre no Largo do Arouche"),
        ("ko", {"name": "세종대로"}, " 세종대로로 "),
        ("ko", {"name": "인사동길"}, " 인사동길로 "),
        ("ko", {"name": "서울광장", "ref": "2"}, " 서울광장 (2)으로 "),
        ("ko", {"ref": "A 13"}, " A 13으로 "),
        ("ko", {"name": "인사동길", "action": "new name"}, "인사동길을 따라"),
        ("ko", {"name": "세종대로", "action": "new name"}, "세종대로를 따라"),
        ("ko", {"name": "長安街"}, "長安街(으)로"),
    ],
)
def test_the_words_around_a_name_agree_with_it(language, fields, expected):
    assert expected in sentence(language, **fields)


@pytest.mark.parametrize(
    ("language", "first", "twelfth"),
    [
        ("de", "die 1. Ausfahrt", "die 12. Ausfahrt"),
        ("fr", "la 1re sortie", "la 12e sortie"),
        ("es", "la 1.ª salida", "la 12.ª salida"),
        ("pt", "a 1ª saída", "a 12ª saída"),
        ("ko", "첫 번째 출구", "12번째 출구"),
    ],
)
def test_the_exits_of_a_roundabout_are_ordinals(language, first, twelfth):
    assert first in sentence(language, action="roundabout", exit=1)
    assert twelfth in sentence(language, action="roundabout", exit=12)


@pytest.mark.parametrize(
    ("language", "units", "metres", "expected"),
    [
        ("en", "metric", 999.4, "999 m"),
        ("en", "km", 999.5, "1.00 km"),
        ("en", "imperial", 30.48, "100 ft"),
        ("en-US", "miles", 2011.68, "1.25 mi"),
        ("de", None, 1_234_500, "1.234,50 km"),
        ("DE-ch", None, 1250, "1.25 km"),
        ("pt_BR", "imperial", 2011.68, "1,25 mi"),
        ("ko", None, 80, "80m"),
        ("de", None, float("nan"), "unbekannt"),
    ],
)
def test_distances(language, units, metres, expected):
    assert wording_for(language, units).distance(metres).split() == expected.split()


def test_durations_and_dates():
    assert [ENGLISH.duration(s) for s in (9, 310, 7500)] == ["9 s", "5 min 10 s", "2 h 5 min"]
    assert ENGLISH.duration(3590, with_seconds=False) == "1 h 0 min"
    assert wording_for("ko").duration(7500) == "2시간 5분"
    assert wording_for("de").date(datetime.date(2027, 3, 1)) == "Montag, 1. März 2027"


@pytest.mark.parametrize("language", ["sw", "German", "", "../de", "de-", 7, ["de"]])
def test_an_unknown_language_is_refused(language):
    with pytest.raises(InputError, match="language"):
        wording_for(language)


def test_unknown_units_are_refused():
    with pytest.raises(InputError, match="units is"):
        wording_for("de", "furlongs")


def test_english_does_not_import_babel():
    code = (
        "import sys; from routing.languages import wording_for; "
        "wording_for('en', 'miles').distance(5); assert 'babel' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
