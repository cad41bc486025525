"""What people call the columns of an address, in ASCII lower case without spaces."""

from typing import NamedTuple


class AddressHeaders(NamedTuple):
    """The headers of one language. Each field lists its names, with spaces between them."""

    address: str
    """These also count as part of a longer name."""
    street: str
    house: str
    number: str
    """These may count the rows too, so they are house numbers only beside the street."""
    postcode: str
    town: str


LANGUAGES = {
    "English": AddressHeaders(
        "address", "street streetname streetaddress addrstreet road",
        "housenumber houseno housenr streetnumber streetno addrhousenumber", "number no nr house",
        "postcode postalcode zip zipcode addrpostcode", "town city municipality addrcity",
    ),
    "German": AddressHeaders(
        "adresse anschrift", "strasse str strassenname", "hausnummer hausnr hnr", "nummer nr",
        "plz postleitzahl", "ort stadt wohnort ortschaft gemeinde",
    ),
    "French": AddressHeaders(
        "adresse", "rue voie nomderue nomdevoie", "numeroderue numerodevoie", "numero n ndeg num",
        "codepostal cp npa", "ville commune localite",
    ),
    "Italian": AddressHeaders(
        "indirizzo", "via strada", "civico numerocivico ncivico", "numero n",
        "cap codicepostale", "citta comune localita",
    ),
    "Spanish": AddressHeaders(
        "direccion domicilio", "calle", "numerodecalle", "numero no num nro",
        "codigopostal cp", "ciudad localidad municipio poblacion",
    ),
    "Portuguese": AddressHeaders(
        "endereco morada", "rua logradouro", "numerodeporta", "numero no",
        "codigopostal cep", "cidade localidade municipio",
    ),
    "Dutch": AddressHeaders(
        "adres", "straat straatnaam", "huisnummer huisnr", "nummer nr",
        "postcode", "plaats woonplaats stad gemeente",
    ),
    "Swedish": AddressHeaders(
        "adress", "gata gatunamn", "gatunummer husnummer", "nummer nr",
        "postnummer postnr", "ort postort stad",
    ),
    "Danish and Norwegian": AddressHeaders(
        "adresse", "vej vejnavn gade vei gatenavn", "husnummer husnr", "nummer nr",
        "postnummer postnr", "by poststed",
    ),
    "Finnish": AddressHeaders(
        "osoite", "katu kadunnimi", "talonumero osoitenumero", "numero nro",
        "postinumero", "kaupunki kunta postitoimipaikka",
    ),
    "Polish": AddressHeaders(
        "adres", "ulica", "numerdomu nrdomu", "numer nr", "kodpocztowy", "miasto miejscowosc",
    ),
    "Czech and Slovak": AddressHeaders(
        "adresa", "ulice ulica", "cislopopisne cislodomu", "cislo", "psc", "mesto obec",
    ),
}  # fmt: skip

NOT_POSTAL = {
    "mail", "email", "emailadresse", "mailadresse", "emailadres", "electronique", "correo",
    "sahkopostiosoite", "ip", "mac", "web", "url", "id", "type", "list", "adressliste",
    "adressenliste", "adresszusatz", "complement", "2", "3", "address2", "line2",
}  # fmt: skip
"""With one of these words, a name that contains "address" is not that of a postal address."""
