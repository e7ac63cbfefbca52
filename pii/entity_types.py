"""The types of span, and the other names that models give them."""

import re

PAPER_TYPES = ("NAME", "LOCATION", "DATE", "TIME", "EMAIL", "PHONE")
TYPES = (
    *PAPER_TYPES,
    *("ORGANIZATION", "ADDRESS", "POSTCODE", "COORDINATES", "AGE", "DURATION"),
    *("URL", "HANDLE", "IP", "MAC", "CARD", "IBAN", "CRYPTO", "NATIONAL_ID", "PLATE", "ID"),
    *("USERNAME", "PASSWORD", "PIN", "SECRET"),
)
UNREAD = "UNREAD"  # a passage in a language that no model reads
MODEL_TYPES = frozenset({"NAME", "LOCATION", "ORGANIZATION"})  # those that need a model

# The labels of CoNLL, OntoNotes, i2b2, Presidio, ai4privacy and like schemes, without their "_".
_ALIASES = {
    "NAME": """PER PERS PERSON PERSONNAME FULLNAME FIRSTNAME LASTNAME MIDDLENAME GIVENNAME SURNAME
        FAMILYNAME NICKNAME NAMESTUDENT NAMEGIVEN NAMEFAMILY PATIENT PATIENTNAME DOCTOR STAFF
        HCW""",
    "LOCATION": "LOC GPE FAC FACILITY PLACE CITY TOWN STATE COUNTY COUNTRY LOCATIONOTHER",
    "ORGANIZATION": "ORG ORGANISATION COMPANY COMPANYNAME CORPORATION HOSP HOSPITAL PATORG",
    "ADDRESS": "STREET STREETADDRESS BUILDING BUILDINGNUM BUILDINGNUMBER SECONDARYADDRESS",
    "POSTCODE": "ZIP ZIPCODE POSTALCODE",
    "COORDINATES": "COORDINATE GEOCOORD LOCALLATLNG NEARBYGPSCOORDINATE",
    "DATE": "DOB BOD DATEOFBIRTH BIRTHDATE DATETIME",
    "EMAIL": "EMAILADDRESS",
    "PHONE": "PHONENUM PHONENUMBER TEL TELEPHONE TELEPHONENUM FAX FAXNUMBER",
    "URL": "URLPERSONAL WEB WEBSITE",
    "CARD": "CREDITCARD CREDITCARDNUMBER CREDITDEBITCARD CARDNUMBER",
    "IBAN": "IBANCODE",
    "NATIONAL_ID": """NATIONALID SSN USSSN SOCIALNUM SOCIALNUMBER TAXNUM TAXID IDCARD IDCARDNUM
        PASSPORT PASSPORTNUM PASSPORTNUMBER DRIVERLICENSE DRIVERLICENSENUM""",
    "ID": """IDNUM ACCOUNTNUM ACCOUNTNUMBER CUSTOMERID EMPLOYEEID MEDICALRECORD
        MEDICALRECORDNUMBER MRN HEALTHPLAN""",
    "IP": "IPADDR IPADDRESS IPV4 IPV6",
    "MAC": "MACADDRESS",
    "PLATE": "LICENSEPLATE VEHICLEVRM",
    "CRYPTO": "CRYPTOADDRESS BITCOINADDRESS ETHEREUMADDRESS",
    "PASSWORD": "PASS",
    "PIN": "CVV CREDITCARDCVV ACCOUNTPIN",
    "SECRET": "APIKEY",
}
_BY_ALIAS = {alias: kind for kind, aliases in _ALIASES.items() for alias in aliases.split()}
# Nationalities, titles of works and bare quantities, which general NER models also mark.
_NOT_IDENTIFYING = (
    *("O", "MISC", "NORP", "LANGUAGE", "LAW", "EVENT", "PRODUCT", "WORKOFART"),
    *("CARDINAL", "ORDINAL", "PERCENT", "MONEY", "QUANTITY"),
)


def type_of_label(label: str) -> str | None:
    """Our type for a model's label such as "B-PER". A label that is new to us keeps its name."""
    name = re.sub(r"\W+", "_", re.sub(r"^[BIESLU][-_]", "", label.upper()))
    # "private_person" is a person, and "LASTNAME2" a second last name.
    compact = re.sub(r"^PRIVATE|(?<=NAME)\d$", "", name.replace("_", ""))
    if compact in _NOT_IDENTIFYING:
        return None
    return compact if compact in TYPES else _BY_ALIAS.get(compact, name)
