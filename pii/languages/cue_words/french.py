"""French."""

from pii.languages.language import Calendar, Cues, Language

_SMALL = str.split("""
    zéro un deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze
    seize dix_sept dix_huit dix_neuf""")
# Each ten, and how many numbers are counted on from it: "soixante-dix-neuf" is 60 + 19.
_TENS = {
    **{"vingt": (20, 10), "trente": (30, 10), "quarante": (40, 10), "cinquante": (50, 10)},
    **{"soixante": (60, 20), "septante": (70, 10), "quatre_vingt": (80, 20), "nonante": (90, 10)},
}
_NUMBERS = {
    **{word: str(number) for number, word in enumerate(_SMALL)},
    **{word: str(ten) for word, (ten, _) in _TENS.items()},
    **{
        f"{word}{link}{_SMALL[n]}": str(ten + n)
        for word, (ten, count) in _TENS.items()
        for n in range(1, count)
        for link in (("_", "_et_") if n % 10 == 1 else ("_",))
    },
    **{"quatre_vingts": "80", "cent": "00", "cents": "00"},
}

LANGUAGE = Language(
    code="fr",
    name="French",
    locale="fr_FR",
    phone_regions=("FR", "BE", "CA"),
    own_cues=Cues(
        labels={
            "NAME": "nom prénom nom_de_famille nom_complet titulaire vous_appelez_vous",
            "USERNAME": "nom_d'utilisateur identifiant pseudo",
            "PASSWORD": "mot_de_passe mdp",
            "PIN": "code_secret code_confidentiel code_de_sécurité cryptogramme digicode",
            "NATIONAL_ID": """
                sécurité_sociale sécu nir passeport carte_d'identité permis_de_conduire""",
            "CARD": "carte carte_bancaire carte_bleue carte_de_crédit cb",
            "PHONE": "téléphone tél portable",
            "PLATE": "immatriculation plaque",
            "POSTCODE": "code_postal cp",
            "ID": "rib siret siren",
            "DATE": "date_de_naissance naissance",
            "AGE": "âge",
            "EMAIL": "courriel mail",
            "ADDRESS": "adresse rue",
            "LOCATION": "ville commune lieu_de_naissance",
        },
        holders="""
            compte commande facture contrat dossier adhérent abonné réservation référence colis
            suivi matricule série""",
        number_words="numéro n°",
        assigning="est était c'est",
        linking="est était c'est le la mon ma se termine terminant finissant par",
        roles="cliente patiente expéditeur destinataire signé nom",
        titles="monsieur madame mademoiselle docteur maître",
        introductions="m'appelle s'appelle mon_nom_est mon_prénom_est son_nom_est",
        greetings="bonjour bonsoir salut cher chère merci je_suis c'est",
        sign_offs="""
            cordialement cdlt salutations amitiés amicalement bises merci merci_d'avance bien_à_vous
            bonne_journée""",
        mail_headers="de à",
        requests="s'il_vous_plaît svp veuillez quel_est quelle_est",
        fillers="euh heu ben alors puis tiret",
        replies="oui non bien_sûr d'accord pardon pourquoi quoi comment merci je un_instant",
        spelling="comme",
        numbers=_NUMBERS,
        at="arobase",
        dot="point",
        other_symbols="tiret_bas tiret_du_bas tiret",
    ),
    calendar=Calendar(
        months=(
            *("janvier janv", "février févr fév", "mars", "avril avr", "mai", "juin"),
            *("juillet juil", "août", "septembre sept", "octobre oct", "novembre nov"),
            "décembre déc",
        ),
        date_format="{day} {month} {year}",
        weekdays="lundi mardi mercredi jeudi vendredi samedi dimanche",
        ordinals="er",
        after_times="h heures",
        before_ages="âge âgé_de âgée_de âge_de",
        periods=("jours jour", "semaines semaine", "mois", "ans an années"),
    ),
)
