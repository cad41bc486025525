"""What people call the columns of a tour's stops, in ASCII lower case without spaces."""

from typing import NamedTuple


class StopHeaders(NamedTuple):
    """The headers of one language. Each field lists its names, with spaces between them."""

    window: str
    """A whole time window. With a word of `start` or `end`, it names one of the window's ends."""
    start: str
    end: str
    earliest: str
    """These, and those of `latest`, may stand alone or beside a word of `visit`."""
    latest: str
    visit: str
    service: str
    demand: str
    name: str


LANGUAGES = {
    "English": StopHeaders(
        "window timewindow tw deliverywindow deliverytimewindow servicewindow arrivalwindow slot "
        "timeslot deliveryslot",
        "start starts begin from open opens early earliest",
        "end ends finish to until till close closes late latest",
        "earliest notbefore opens openingtime opentime openfrom readytime deliverafter "
        "deliverfrom deliveryfrom arriveafter availablefrom timefrom fromtime",
        "latest notafter closes closingtime closetime openuntil duetime deadline deliverby "
        "deliverbefore deliveruntil deliveryuntil arriveby availableuntil timeto totime",
        "time arrival arrivaltime delivery deliverytime start starttime visit",
        "servicetime serviceduration stoptime stopduration visitduration dwelltime unloadtime "
        "unloadingtime timeatstop timeonsite onsitetime handlingtime",
        "demand", "name customer client customername clientname stopname",
    ),
    "German": StopHeaders(
        "zeitfenster lieferfenster lieferzeitfenster lieferzeit",
        "von ab beginn anfang", "bis ende",
        "fruhestens fruehestens fruheste frueheste", "spatestens spaetestens spateste spaeteste",
        "zeit ankunft ankunftszeit lieferung",
        "servicezeit servicedauer standzeit haltezeit stoppzeit entladezeit aufenthaltsdauer "
        "entladedauer abladezeit abladedauer verweildauer verweilzeit aufenthaltszeit stoppdauer",
        "bedarf nachfrage", "kunde kundenname",
    ),
    "French": StopHeaders(
        "creneau creneauhoraire creneaulivraison plagehoraire fenetrehoraire fenetretemps",
        "debut", "fin", "auplustot", "auplustard", "heure arrivee livraison",
        "tempsservice dureeservice tempsarret dureearret dureevisite tempsdechargement",
        "demande", "nom",
    ),
    "Italian": StopHeaders(
        "fasciaoraria finestraoraria finestratemporale", "inizio dalle", "fine alle",
        "nonprima", "entro nonoltre", "ora arrivo consegna",
        "temposervizio durataservizio tempososta duratasosta", "domanda", "nome cliente",
    ),
    "Spanish": StopHeaders(
        "ventana ventanahoraria ventanatiempo franja franjahoraria", "inicio desde",
        "fin final hasta", "mastemprana", "mastardia horalimite", "hora llegada entrega",
        "tiemposervicio duracionservicio tiempoparada tiempodescarga", "demanda", "nombre cliente",
    ),
    "Portuguese": StopHeaders(
        "janela janelahoraria janelatempo janelaentrega", "inicio", "fim ate",
        "maiscedo", "maistarde", "hora chegada entrega",
        "temposervico duracaoservico tempoatendimento tempoparada", "demanda", "nome cliente",
    ),
    "Dutch": StopHeaders(
        "tijdvenster tijdsvenster tijdvak venstertijd", "van vanaf begin", "tot eind einde",
        "vroegst vroegste", "laatst laatste uiterlijk", "tijd aankomst",
        "servicetijd stoptijd lostijd", "vraag", "naam klant",
    ),
    "Swedish, Danish and Norwegian": StopHeaders(
        "tidsfonster tidsvindue tidsvindu", "fran fra", "till til slut slutt",
        "tidigast tidligst", "senast senest", "tid ankomst", "servicetid stopptid",
        "efterfragan eftersporgsel ettersporsel", "namn navn kund kunde",
    ),
    "Finnish": StopHeaders(
        "aikaikkuna aikaikkunan toimitusikkuna", "alku alkaa", "loppu paattyy",
        "aikaisintaan", "viimeistaan", "aika", "palveluaika purkuaika", "kysynta", "nimi asiakas",
    ),
    "Polish, Czech and Slovak": StopHeaders(
        "oknoczasowe casoveokno", "od poczatek zacatek", "do koniec konec",
        "najwczesniej nejdrive", "najpozniej nejpozdeji", "godzina cas",
        "czasobslugi dobaobsluhy", "popyt poptavka", "nazwa klient nazev zakaznik",
    ),
}  # fmt: skip

SKILLS = (
    "skill skills requiredskills neededskills fahigkeit fahigkeiten faehigkeiten qualifikation "
    "qualifikationen competence competences competenze habilidades competencias vaardigheden "
    "equipment ausstattung"
)
"""What a stop needs, or a vehicle has, in all the languages."""

LINKING_WORDS = {"of", "the", "in", "de", "du", "d", "la", "en", "di", "da", "del", "della", "em"}
"""These do not count within a name, as in "Temps de service" and "Start of the window"."""

SERVICE_WITH_UNIT = "service", "stop", "atstop", "visit", "dwell", "unloading", "onsite"
"""These name a service time only beside a unit of time, as in service_minutes."""

_UNITS_BY_SECONDS = {
    1: "s sec secs second seconds sek sekunden secondes secondi segundos seconden",
    60: "m mn min mins minute minutes minuten minuti minutos minuter minutter minuuttia minuty",
    3600: "h hr hrs hour hours std stunde stunden heure heures ore horas uur",
}
SECONDS_BY_UNIT = {
    unit: seconds for seconds, units in _UNITS_BY_SECONDS.items() for unit in units.split()
}
