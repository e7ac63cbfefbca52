"""Italian."""

from pii.languages.language import Calendar, Cues, Language

_SMALL = str.split("""
    zero uno due tre quattro cinque sei sette otto nove dieci undici dodici tredici quattordici
    quindici sedici diciassette diciotto diciannove""")
_TENS = str.split("venti trenta quaranta cinquanta sessanta settanta ottanta novanta")
_NUMBERS = {
    **{word: str(number) for number, word in enumerate(_SMALL)},
    **{word: f"{tens}0" for tens, word in enumerate(_TENS, 2)},
    **{
        (word[:-1] if n in (1, 8) else word) + _SMALL[n]: f"{tens}{n}"  # "ventuno", "ventidue"
        for tens, word in enumerate(_TENS, 2)
        for n in range(1, 10)
    },
}

LANGUAGE = Language(
    code="it",
    name="Italian",
    locale="it_IT",
    phone_regions=("IT", "CH"),
    own_cues=Cues(
        labels={
            "NAME": "nome cognome nominativo intestatario titolare come_si_chiama come_ti_chiami",
            "USERNAME": "nome_utente utente",
            "PASSWORD": "parola_d'ordine parola_chiave chiave_di_accesso",
            "PIN": "codice_segreto codice_di_sicurezza codice_di_verifica",
            "NATIONAL_ID": """
                codice_fiscale carta_d'identità passaporto patente tessera_sanitaria partita_iva""",
            "CARD": "carta carta_di_credito bancomat",
            "PHONE": "telefono cellulare",
            "PLATE": "targa",
            "POSTCODE": "codice_postale cap",
            "DATE": "data_di_nascita scadenza",
            "AGE": "età quanti_anni",
            "ADDRESS": "indirizzo residenza",
            "LOCATION": "città comune località luogo_di_nascita",
        },
        holders="""
            conto cliente ordine fattura contratto polizza pratica prenotazione riferimento
            paziente matricola spedizione tessera serie""",
        number_words="numero n° codice",
        assigning="è era",
        linking="è era il la mio mia termina finisce con",
        roles="cliente paziente mittente destinatario firma referente nome",
        titles="sig sig.ra signor signore signora signorina dott dott.ssa dottor dottoressa avv",
        introductions="mi_chiamo si_chiama il_mio_nome_è il_mio_cognome_è",
        greetings="ciao salve buongiorno buonasera gentile caro cara grazie",
        sign_offs="saluti cordiali_saluti distinti_saluti cordialmente grazie a_presto",
        mail_headers="da",
        requests="per_favore mi_dica qual_è",
        fillers="ehm allora cioè poi trattino",
        replies="sì certo va_bene scusi perché cosa come grazie un_attimo io",
        spelling="come di",
        numbers=_NUMBERS,
        repeats={"doppio": 2},
        at="chiocciola",
        dot="punto",
        other_symbols="trattino_basso trattino",
    ),
    calendar=Calendar(
        months=(
            *("gennaio gen", "febbraio feb", "marzo mar", "aprile apr", "maggio mag", "giugno giu"),
            *("luglio lug", "agosto ago", "settembre set", "ottobre ott", "novembre nov"),
            "dicembre dic",
        ),
        date_format="{day} {month} {year}",
        weekdays="lunedì martedì mercoledì giovedì venerdì sabato domenica",
        joining="del",
        ordinals="o °",
        before_times="alle dalle ore",
        before_ages="età età_di",
        after_ages="anni_di_età",
        periods=("giorni giorno", "settimane settimana", "mesi mese", "anni anno"),
    ),
)
