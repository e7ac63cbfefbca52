"""PIIBench's 48 types, and the labels that other data sets and detectors use for them."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from pathlib import Path

from corpus.errors import InputError
from corpus.tables.table import open_table
from pii.taggers.examples import type_name
from pii.taggers.tags import OUTSIDE

# The 48 hold near-synonyms. Each row is a family, and its first member names it.
_FAMILIES = [
    family.split()
    for family in (
        "PERSON NAME FIRST_NAME LAST_NAME",
        "ORG COMPANY",
        "ADDRESS STREET_ADDRESS",
        "DATE TIME DATE_TIME DATE_OF_BIRTH",
        "USERNAME USER_NAME",
        "PHONE PHONE_NUMBER",
        "IP_ADDRESS IPV4 IPV6",
        "CREDIT_CARD CREDIT_CARD_NUMBER",
        "PIN ACCOUNT_PIN CREDIT_CARD_SECURITY_CODE",
        "BIC SWIFT_BIC_CODE",
        "ACCOUNT_NUMBER BBAN BANK_ROUTING_NUMBER CUSTOMER_ID EMPLOYEE_ID",
        "SSN PASSPORT_NUMBER DRIVER_LICENSE_NUMBER",
        "AMOUNT CURRENCY",
        *("LOC", "LOCAL_LATLNG", "EMAIL", "URL", "IBAN", "PASSWORD", "API_KEY", "CRYPTO_ADDRESS"),
        *("VEHICLE", "JOB", "FINANCIAL_ENTITY", "MISC"),
    )
]
_FAMILY = {member: family[0] for family in _FAMILIES for member in family}
TYPES = tuple(_FAMILY)

_VARIANTS = {
    "PERSON": "PER FIRSTNAME LASTNAME MIDDLENAME GIVENNAME SURNAME FULLNAME PREFIX NAME_STUDENT",
    "LOC": "LOCATION GPE FAC FACILITY BUILDING CITY STATE COUNTY COUNTRY",
    "ORG": "ORGANIZATION ORGANISATION CORPORATION GROUP",
    "COMPANY": "COMPANYNAME",
    "ADDRESS": "ZIP ZIPCODE POSTCODE STREET BUILDINGNUM BUILDINGNUMBER SECONDARYADDRESS",
    "DATE": "DURATION",
    "DATE_OF_BIRTH": "DOB",
    "USERNAME": "HANDLE",
    "EMAIL": "EMAILADDRESS",
    "PHONE": "PHONENUM TELEPHONENUM TEL FAX FAXNUMBER",
    "URL": "DOMAINNAME URL_PERSONAL",
    "IP_ADDRESS": "IP MAC MACADDRESS",
    "CREDIT_CARD": "CARD CREDITDEBITCARD",
    "CREDIT_CARD_SECURITY_CODE": "CVV CREDITCARDCVV",
    "CRYPTO_ADDRESS": "CRYPTO BITCOINADDRESS ETHEREUMADDRESS LITECOINADDRESS",
    "IBAN": "IBANCODE",
    "BIC": "SWIFT SWIFTBIC",
    "ACCOUNT_NUMBER": "ID IDNUM CODE ACCOUNTNUM USBANKNUMBER MEDICALRECORDNUMBER MEDICALLICENSE "
    "HEALTHPLANBENEFICIARYNUMBER CERTIFICATELICENSENUMBER DEVICEIDENTIFIER BIOMETRICIDENTIFIER",
    "SSN": "USSSN SOCIALNUM NATIONALID TAXNUM USITIN UKNHS IDCARDNUM",
    "PASSPORT_NUMBER": "PASSPORT USPASSPORT",
    "DRIVER_LICENSE_NUMBER": "DRIVERLICENSE DRIVERLICENSENUM USDRIVERLICENSE",
    "API_KEY": "SECRET HTTPCOOKIE",
    "LOCAL_LATLNG": "COORDINATE COORDINATES NEARBYGPSCOORDINATE",
    "VEHICLE": "PLATE LICENSEPLATE VEHICLEVIN VEHICLEVRM VEHICLEIDENTIFIER",
    "JOB": "TITLE JOBTITLE JOBTYPE JOBAREA OCCUPATION",
    "AMOUNT": "MONEY",
    "CURRENCY": "CURRENCYCODE CURRENCYNAME CURRENCYSYMBOL",
    "MISC": "NORP NRP DEM AGE GENDER SEX EVENT PRODUCT CREATIVEWORK WORKOFART LAW LANGUAGE "
    "SEXUALITY RACEETHNICITY RELIGIOUSBELIEF POLITICALVIEW BLOODTYPE EDUCATIONLEVEL "
    "EMPLOYMENTSTATUS",
    OUTSIDE: "O CARDINAL ORDINAL PERCENT QUANTITY",
}
_BY_SPELLING = {kind.replace("_", ""): kind for kind in TYPES} | {
    label.replace("_", ""): kind for kind, labels in _VARIANTS.items() for label in labels.split()
}


def canonical(label: str, own: Mapping[str, str] | None = None) -> str | None:
    """One of the 48, O for what is not PII, or None for a label that is not known.

    `own` comes first, in its order. In its keys, * stands for any characters.
    """
    name = type_name(label)
    for pattern, kind in (own or {}).items():
        if fnmatchcase(name, "*".join(map(type_name, pattern.split("*")))):
            return kind
    return name if name in _FAMILY else _BY_SPELLING.get(name.replace("_", ""))


def family(label: str) -> str | None:
    """The name under which a label is compared with others. None for what is not PII."""
    kind = canonical(label) or type_name(label)
    return None if kind == OUTSIDE else _FAMILY.get(kind, kind)


def read_label_map(path: Path, *, encoding: str | None = None) -> dict[str, str]:
    table = open_table(path, expect=("label", "type"), encoding=encoding)
    labels, kinds = table.column("label"), table.column("type")
    mapping: dict[str, str] = {}
    for row in table:
        label, kind = row.text(labels).strip(), type_name(row.text(kinds))
        if not label or kind not in (*TYPES, OUTSIDE) or mapping.setdefault(label, kind) != kind:
            raise InputError(
                f"{path}, row {row.number}: give each label one type, or O to drop it. "
                f"The types are {', '.join(sorted(TYPES))}."
            )
    return mapping
