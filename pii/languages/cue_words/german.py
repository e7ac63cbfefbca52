"""German."""

from pii.languages.language import Calendar, Cues, Language

_SMALL = str.split("""
    null eins zwei drei vier fünf sechs sieben acht neun zehn elf zwölf dreizehn vierzehn
    fünfzehn sechzehn siebzehn achtzehn neunzehn""")
_TENS = dict(
    enumerate(str.split("zwanzig dreißig vierzig fünfzig sechzig siebzig achtzig neunzig"), 2)
)
_UNITS = dict(enumerate(["ein", *_SMALL[2:10]], 1))
_NUMBERS = {
    **{word: str(number) for number, word in enumerate(_SMALL)},
    **{word: f"{tens}0" for tens, word in _TENS.items()},
    **{f"{u}und{word}": f"{tens}{n}" for tens, word in _TENS.items() for n, u in _UNITS.items()},
    **{"zwo": "2", "hundert": "00"},
}

LANGUAGE = Language(
    code="de",
    name="German",
    locale="de_DE",
    phone_regions=("DE", "AT", "CH"),
    capitalises_nouns=True,
    own_cues=Cues(
        labels={
            "NAME": """
                namen vorname vornamen nachname nachnamen familienname geburtsname kontoinhaber
                karteninhaber wie_heißen_sie wie_heißt_du""",
            "USERNAME": "benutzername nutzername anmeldename benutzerkennung",
            "PASSWORD": "passwort kennwort",
            "PIN": "geheimzahl tan sicherheitscode prüfnummer prüfziffer bestätigungscode",
            "NATIONAL_ID": """
                steuer_id steuernummer personalausweis personalausweisnummer ausweisnummer reisepass
                passnummer sozialversicherungsnummer führerschein führerscheinnummer""",
            "CARD": "karte kreditkarte kartennummer kreditkartennummer",
            "PHONE": "telefon telefonnummer handy handynummer mobil rufnummer durchwahl",
            "PLATE": "kennzeichen nummernschild",
            "POSTCODE": "plz postleitzahl",
            "ID": "aktenzeichen blz bankleitzahl",
            "DATE": "geburtsdatum geburtstag geboren",
            "AGE": "alter wie_alt",
            "ADDRESS": "adresse anschrift straße",
            "LOCATION": "ort wohnort stadt geburtsort",
        },
        holders="""
            konto kunden bestell bestellung auftrag auftrags rechnung rechnungs vertrag vertrags
            mitglieds versicherten versicherungs patienten personal matrikel sendungs buchungs
            vorgangs zähler serien""",
        number_words="nummer",
        assigning="ist war lautet lautete",
        linking="ist war lautet lautete es das die der mein meine endet auf mit",
        roles="kunde kundin patientin absender empfänger ansprechpartner unterschrift namen",
        titles="herr herrn frau hr fr",
        introductions="""
            ich_heiße ich_heisse mein_name_ist mein_vorname_ist mein_nachname_ist sein_name_ist
            ihr_name_ist""",
        greetings="hallo liebe lieber servus moin danke guten_tag ich_bin hier_ist namens",
        sign_offs="grüße grüßen grüsse grüssen gruß gruss mfg lg vg danke dank hochachtungsvoll",
        mail_headers="von an kopie",
        requests="bitte nennen brauche wie_ist wie_lautet",
        fillers="äh ähm öh also dann",
        replies="ja nein klar gern gerne natürlich moment warum wieso wie was danke ich nicht",
        spelling="wie",
        numbers=_NUMBERS,
        repeats={"doppel": 2, "zweimal": 2, "dreimal": 3},
        at="ät",
        dot="punkt",
        other_symbols="unterstrich bindestrich minus",
    ),
    calendar=Calendar(
        months=(
            *("Januar Jan Jänner", "Februar Feb", "März Mär Mrz", "April Apr", "Mai", "Juni Jun"),
            *("Juli Jul", "August Aug", "September Sep Sept", "Oktober Okt", "November Nov"),
            "Dezember Dez",
        ),
        date_format="{day}. {month} {year}",
        weekdays="montag dienstag mittwoch donnerstag freitag samstag sonnabend sonntag",
        after_times="uhr",
        before_ages="alter alter_von",
        after_ages="jahre_alt jährig jährige jähriger jährigen jährigem jähriges",
        periods=("Tage Tag Tagen", "Wochen Woche", "Monate Monat Monaten", "Jahre Jahr Jahren"),
    ),
)
