"""Dutch."""

from pii.languages.language import Calendar, Cues, Language

_SMALL = str.split("""
    nul een twee drie vier vijf zes zeven acht negen tien elf twaalf dertien veertien vijftien
    zestien zeventien achttien negentien""")
_TENS = str.split("twintig dertig veertig vijftig zestig zeventig tachtig negentig")
_NUMBERS = {
    **{word: str(number) for number, word in enumerate(_SMALL)},
    **{word: f"{tens}0" for tens, word in enumerate(_TENS, 2)},
    **{f"{_SMALL[n]}en{w}": f"{tens}{n}" for tens, w in enumerate(_TENS, 2) for n in range(1, 10)},
}

LANGUAGE = Language(
    code="nl",
    name="Dutch",
    locale="nl_NL",
    phone_regions=("NL", "BE"),
    own_cues=Cues(
        labels={
            "NAME": "naam voornaam achternaam rekeninghouder hoe_heet_u",
            "USERNAME": "gebruikersnaam inlognaam",
            "PASSWORD": "wachtwoord paswoord",
            "PIN": "pincode beveiligingscode verificatiecode toegangscode",
            "NATIONAL_ID": """
                bsn burgerservicenummer rijksregisternummer paspoort paspoortnummer rijbewijs""",
            "CARD": "creditcard kaartnummer pasnummer",
            "PHONE": "telefoon telefoonnummer mobiel gsm",
            "PLATE": "kenteken nummerplaat",
            "DATE": "geboortedatum geboren",
            "AGE": "leeftijd hoe_oud",
            "ADDRESS": "adres straat",
            "LOCATION": "woonplaats plaats stad geboorteplaats",
        },
        holders="""
            rekening klant klanten bestel bestelling factuur polis dossier lid reservering
            personeels zending serie""",
        number_words="nummer",
        assigning="luidt",
        linking="luidt het de mijn eindigt op met",
        roles="klant afzender ontvanger contactpersoon handtekening naam",
        titles="dhr mevr mw meneer mevrouw",
        introductions="ik_heet mijn_naam_is mijn_achternaam_is u_spreekt_met",
        greetings="hoi hallo beste geachte bedankt ik_ben",
        sign_offs="groet groeten groetjes mvg hoogachtend bedankt",
        mail_headers="van aan",
        requests="alstublieft graag wat_is",
        fillers="eh ehm nou dus streepje",
        replies="ja nee natuurlijk prima waarom wat bedankt momentje ik",
        spelling="van",
        numbers=_NUMBERS,
        repeats={"dubbel": 2},
        at="apenstaartje",
        dot="punt",
        other_symbols="streepje",
    ),
    calendar=Calendar(
        months=(
            *("januari jan", "februari feb", "maart mrt", "april apr", "mei", "juni jun"),
            *("juli jul", "augustus aug", "september sep sept", "oktober okt", "november nov"),
            "december dec",
        ),
        date_format="{day} {month} {year}",
        weekdays="maandag dinsdag woensdag donderdag vrijdag zaterdag zondag",
        ordinals="e",
        after_times="uur",
        before_ages="leeftijd leeftijd_van",
        after_ages="jaar_oud jarig jarige",
        periods=("dagen dag", "weken week", "maanden maand", "jaar jaren"),
    ),
)
