"""House numbers and numerals as each country writes them. Places are in metres."""

import pytest

from routing.errors import AddressNotFoundError, AmbiguousAddressError


@pytest.fixture(scope="module")
def streets(new_sketch):
    sketch = new_sketch()
    sketch.street("Pike Drive", 0, {1917: 100, 1921: 140, 2: 800, 12: 500, 305: 300, 120: 400})
    sketch.street("High Street", 1000, {20: 100, 22: 110, 24: 120, 40: 300, "50-54": 400})
    sketch.street("Kerkstraat", 2000, {12: 100, 3: 700})
    sketch.street("Alder Avenue", 3000, {15: 100, "15 1/2": 200, "17¾": 300})
    sketch.street("Kula Valley Road", 4000, {"85-070": 200, "85-090": 250, "85-485": 900})
    sketch.street("30th Avenue", 5000, {"37-02": 100, "37-41": 200, "37-45": 240, "39-01": 500})
    sketch.street("Bell Boulevard", 6000, {4215: 100, 42: 900})
    korean = {33: 100, "33-10": 380, "33-14": 420, 35: 600}
    sketch.street("봉곡로24길", 7000, korean, "구미시", addr_province="경상북도")
    russian = {29: 100, "29 к2": 300, "29 кА": 400, "5 литБ": 700, 5: 900, "15А с1": 600, "вл7": 50}
    sketch.street("улица Лесникова", 8000, russian)
    sketch.street("建国路", 9000, {"2号": 100, "甲2号": 400, "16号院": 600, 18: 800}, "北京市")
    sketch.street("Rua Quinze de Novembro", 10_000, {750: 100, 1200: 600})
    sketch.street("Rua 25 de Março", 11_000, {40: 100})
    sketch.street("Rua Primeiro de Maio", 12_000, {40: 100})
    sketch.street("Via XX Settembre", 13_000, {40: 100})
    sketch.street("West 42nd Street", 14_000, {40: 100})
    sketch.street("I Street Northwest", 15_000, {40: 100})
    sketch.street("Seven Hills Road", 16_000, {40: 100})
    sketch.street("Hills Road", 17_000, {5: 100, 9: 200})
    tokyo = {"addr_province": "東京都", "addr_city": "千代田区"}
    for x, block, number in [(100, 9, 1), (120, 9, 2), (700, 8, 1)]:
        area = {"addr_quarter": "丸の内", "addr_neighbourhood": "一丁目"}
        sketch.node(x, 18_000, addr_block_number=block, addr_housenumber=number, **area, **tokyo)
    sketch.node(100, 19_000, addr_neighbourhood="大手町2丁目", addr_housenumber="3-1", **tokyo)
    sketch.node(100, 20_000, addr_quarter="大字南長野", addr_housenumber="692-2")
    sketch.node(
        100, 21_000, addr_neighbourhood="Ginza 4-chome", addr_block_number=5, addr_housenumber=6
    )
    return sketch, sketch.geocoder()


HOUSES = {
    (100, 10): ["2-1917 Pike Drive", "2 - 1917 Pike Dr", "#2-1917 Pike Dr", "2/1917 Pike Drive"],
    (400, 10): ["1205-120 Pike Drive", "4B-120 Pike Drive"],
    (120, 1010): ["20-24 High Street"],
    (300, 1010): ["40-44 High Street"],
    (400, 1010): ["52 High Street", "50-54 High Street"],
    (100, 2010): ["Kerkstraat 12-3", "Kerkstraat 12/3/4"],
    (200, 3010): ["15 1/2 Alder Ave", "15½ Alder Ave", "15-1/2 Alder Ave", "Alder Ave 15 ½"],
    (300, 3010): ["17 3/4 Alder Avenue"],
    (200, 4010): ["85-070 Kula Valley Rd", "85-70 Kula Valley Rd", "85070 Kula Valley Rd"],
    (100, 5010): ["37-02 30th Ave", "3702 30th Ave", "37-2 Thirtieth Avenue"],
    (100, 6010): ["42-15 Bell Blvd"],
    (380, 7010): ["경북 구미시 봉곡로24길 33-10", "경북 봉곡로24길 33-10번지"],
    (300, 8010): ["ул. Лесникова, д. 29, к. 2", "Лесникова 29к2", "Лесникова д.29 корп.№2 кв.5"],
    (400, 8010): ["ул. Лесникова, 29, корпус А"],
    (700, 8010): ["ул. Лесникова, 5 литера Б", "ул. Лесникова, д. 5, лит. Б", "Лесникова 5Б"],
    (600, 8010): ["ул. Лесникова, дом №15А, строение №1", "Лесникова 15Ас1"],
    (50, 8010): ["ул. Лесникова, владение 7"],
    (100, 9010): ["建国路2号", "建国路2", "北京市建国路二号", "北京市建国路2号国贸大厦"],
    (400, 9010): ["北京市建国路甲2号", "建国路甲2"],
    (600, 9010): ["建国路16号院", "建国路16号院3号楼2单元501室"],
    (800, 9010): ["建国路18号"],
    (100, 10_010): ["Rua 15 de Novembro, 750", "R. XV de Novembro 750"],
    (600, 10_010): ["Rua Quinze de Novembro, 1.200", "Rua 15 de Novembro, nº 1.200"],
    (100, 11_010): ["Rua Vinte e Cinco de Março, 40", "Rua XXV de Março, 40"],
    (100, 12_010): ["Rua 1º de Maio, 40", "Rua 1.º de Maio 40", "Rua 1 de Maio 40"],
    (100, 13_010): ["Via Venti Settembre 40", "Via 20 Settembre, 40"],
    (100, 14_010): ["40 West Forty-Second Street"],
    (100, 16_010): ["40 7 Hills Road"],
    (100, 18_000): [
        "東京都千代田区丸の内1丁目9番1号",
        "千代田区丸の内一丁目9-1",
        "丸の内１－９－１",
        "丸の内1の9の1",
        "丸の内1ー9ー1",
        "東京都千代田区丸の内1-9-1 丸の内ビル5F",
    ],
    (100, 20_000): ["大字南長野692-2", "南長野692番地2"],
    (100, 21_000): ["4-5-6 Ginza", "Ginza 4-chome 5-6"],
    (100, 19_000): ["大手町二丁目3番1号", "千代田区大手町2-3-1"],
}


@pytest.mark.parametrize(("xy", "text"), [(xy, t) for xy, texts in HOUSES.items() for t in texts])
def test_mapped_houses(streets, xy, text):
    sketch, geocoder = streets
    place = geocoder.geocode(text)
    assert (sketch.xy(place), place.precision) == (xy, "house")
    assert geocoder.geocode(place.label) == place


@pytest.mark.parametrize(
    ("text", "xy"),
    [
        ("2-1919 Pike Drive", (120, 10)),
        ("15 1/3 Alder Avenue", (100, 3010)),
        ("85-080 Kula Valley Rd", (225, 4010)),
        ("85-483 Kula Valley Rd", (900, 4010)),
        ("37-43 30th Avenue", (220, 5010)),
        ("봉곡로24길 33-12", (400, 7010)),
        ("봉곡로24길 35-2", (600, 7010)),
        ("ул. Лесникова, 29 к7", (100, 8010)),
        ("建国路乙18号", (800, 9010)),
        ("丸の内1-9-3", (120, 18_000)),
        ("7 Hills Road", (150, 17_010)),
    ],
)
def test_unmapped_numbers_are_estimates_and_say_so(streets, text, xy):
    sketch, geocoder = streets
    place = geocoder.geocode(text)
    assert (sketch.xy(place), place.precision) == (xy, "interpolated")
    assert "is estimated" in place.notices[0]


@pytest.mark.parametrize(
    "text", ["2-2500 Pike Drive", "305-700 Pike Drive", "85-900 Kula Valley Rd", "41 30th Avenue"]
)
def test_a_part_of_a_number_is_not_the_house(streets, text):
    place = streets[1].geocode(text)
    assert place.precision == "street"
    assert "left out" in place.notices[0]


@pytest.mark.parametrize(
    ("text", "numbers"), [("2-12 Pike Drive", {"2", "12"}), ("305-120 Pike Drive", {"305", "120"})]
)
def test_the_user_chooses_where_either_part_could_be_the_house(streets, text, numbers):
    with pytest.raises(AmbiguousAddressError) as caught:
        streets[1].geocode(text)
    assert {place.label.split()[0] for place in caught.value.candidates} == numbers


@pytest.mark.parametrize(
    "text", ["2, 1917 Pike Drive", "40 1st Street NW", "Rua 16 de Novembro, 750", "Rua XX de Março"]
)
def test_refused(streets, text):
    with pytest.raises(AddressNotFoundError):
        streets[1].geocode(text)
