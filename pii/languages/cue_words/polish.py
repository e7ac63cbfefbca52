"""Polish. A word is listed in each of the forms that stand before a value."""

from pii.languages.language import Calendar, Cues, Language

_SMALL = str.split("""
    zero jeden dwa trzy cztery pięć sześć siedem osiem dziewięć dziesięć jedenaście dwanaście
    trzynaście czternaście piętnaście szesnaście siedemnaście osiemnaście dziewiętnaście""")
_TENS = str.split("""
    dwadzieścia trzydzieści czterdzieści pięćdziesiąt sześćdziesiąt siedemdziesiąt osiemdziesiąt
    dziewięćdziesiąt""")
_HUNDREDS = "sto dwieście trzysta czterysta pięćset sześćset siedemset osiemset dziewięćset"
_NUMBERS = {
    **{word: str(number) for number, word in enumerate(_SMALL)},
    **{word: f"{tens}0" for tens, word in enumerate(_TENS, 2)},
    **{f"{w}_{_SMALL[n]}": f"{tens}{n}" for tens, w in enumerate(_TENS, 2) for n in range(1, 10)},
    **{word: str(number) for number, word in enumerate(_HUNDREDS.split(), 1)},
}

LANGUAGE = Language(
    code="pl",
    name="Polish",
    locale="pl_PL",
    phone_regions=("PL",),
    own_cues=Cues(
        labels={
            "NAME": "imię nazwisko imię_i_nazwisko nazwisko_panieńskie",
            "USERNAME": "nazwa_użytkownika użytkownik",
            "PASSWORD": "hasło hasła hasłem",
            "PIN": "kod_blik kod_sms kod_weryfikacyjny kod_dostępu",
            "NATIONAL_ID": "pesel nip regon dowód_osobisty dowodu paszport paszportu prawo_jazdy",
            "CARD": "karta karty karta_kredytowa",
            "PHONE": "telefon telefonu komórka",
            "PLATE": "numer_rejestracyjny rejestracja",
            "POSTCODE": "kod_pocztowy",
            "DATE": "data_urodzenia urodzony urodzona",
            "AGE": "wiek",
            "ADDRESS": "adres ulica",
            "LOCATION": "miasto miejscowość miejsce_urodzenia",
        },
        holders="""
            konto konta rachunek rachunku klienta zamówienie zamówienia faktura faktury umowa umowy
            polisy sprawy rezerwacji pacjenta przesyłki paczki zgłoszenia seryjny""",
        number_words="numer numerze kod",
        assigning="to jest było brzmi",
        linking="to jest był było mój moja moje kończy się na o",
        roles="klient klientka pacjent pacjentka nadawca odbiorca podpis",
        titles="mgr inż",
        introductions="nazywam_się nazywa_się mam_na_imię ma_na_imię moje_nazwisko_to",
        greetings="cześć witam hej dzięki z_tej_strony",
        sign_offs="pozdrawiam pozdrowienia z_poważaniem z_wyrazami_szacunku dziękuję",
        mail_headers="od do dw",
        requests="proszę poproszę jaki_jest jakie_jest",
        fillers="yyy eee czyli potem myślnik",
        replies="tak nie jasne oczywiście dobrze przepraszam dlaczego co dziękuję chwileczkę ja",
        spelling="jak",
        numbers=_NUMBERS,
        at="małpa",
        dot="kropka",
        other_symbols="podkreślnik myślnik",
    ),
    calendar=Calendar(
        months=(
            *("stycznia styczeń styczniu sty", "lutego luty lutym lut", "marca marzec marcu mar"),
            *("kwietnia kwiecień kwietniu kwi", "maja maj maju", "czerwca czerwiec czerwcu cze"),
            *("lipca lipiec lipcu lip", "sierpnia sierpień sierpniu", "września wrzesień wrześniu"),
            *("października październik październiku paź", "listopada listopad listopadzie lis"),
            "grudnia grudzień grudniu gru",
        ),
        date_format="{day} {month} {year}",
        weekdays="""
            poniedziałek poniedziałku wtorek wtorku środa środę środy czwartek czwartku piątek
            piątku sobota sobotę soboty niedziela niedzielę niedzieli""",
        ordinals="go",
        before_times="godzinie godziny godz godz.",
        before_ages="wiek w_wieku",
        periods=(
            *("dni dzień", "tygodni tydzień tygodnie", "miesięcy miesiąc miesiące", "lat rok lata"),
        ),
    ),
)
