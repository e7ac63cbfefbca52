"""The types of span, and the other names that models give them."""

import re

PAPER_TYPES = ("NAME", "LOCATION", "DATE", "TIME", "EMAIL", "PHONE")
TYPES = (
    *PAPER_TYPES,
    *("ORGANIZATION", "ADDRESS", "POSTCODE", "COORDINATES", "AGE", "DURATION"),
    *("URL", "HANDLE", "IP", "MAC", "CARD", "IBAN", "CRYPTO", "NATIONAL_ID", "PLATE", "ID"),
    *("USERNAME", "PASSWORD", "PIN", "SECRET"),
)

_ALIASES = {
    "NAME": "PER PERSON FIRSTNAME LASTNAME MIDDLENAME GIVENNAME SURNAME",
    "LOCATION": "LOC GPE FAC CITY STATE COUNTY COUNTRY",
    "ORGANIZATION": "ORG ORGANISATION COMPANY COMPANYNAME CORPORATION",
    "ADDRESS": "STREET STREETADDRESS BUILDINGNUM BUILDINGNUMBER",
    "POSTCODE": "ZIP ZIPCODE",
    "DATE": "DOB DATEOFBIRTH DATETIME",
    "EMAIL": "EMAILADDRESS",
    "PHONE": "PHONENUM PHONENUMBER TELEPHONENUM",
    "CARD": "CREDITCARD CREDITCARDNUMBER",
    "NATIONAL_ID": "SSN SOCIALNUM",
    "IP": "IPADDRESS IPV4 IPV6",
}
_BY_ALIAS = {alias: kind for kind, aliases in _ALIASES.items() for alias in aliases.split()}
# Nationalities, titles of works and bare quantities, which general NER models also mark.
_NOT_IDENTIFYING = (
    *("O", "MISC", "NORP", "LANGUAGE", "LAW", "EVENT", "PRODUCT", "WORKOFART"),
    *("CARDINAL", "ORDINAL", "PERCENT", "MONEY", "QUANTITY"),
)


def type_of_label(label: str) -> str | None:
    """Our type for a model's label such as "B-PER". A label that is new to us keeps its name."""
    name = re.sub(r"\W+", "_", re.sub(r"^[BIESLU]-", "", label.upper()))
    compact = name.replace("_", "")
    return None if compact in _NOT_IDENTIFYING else _BY_ALIAS.get(compact, name)
