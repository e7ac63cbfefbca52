"""Counts, measures and fractions, which look like years, codes, phone numbers and dates."""

import re
from collections.abc import Iterator

from pii.languages.language import Language
from pii.text.patterns import any_of, word_set
from pii.words.product_names import ROLES

_FLAGS = re.VERBOSE | re.IGNORECASE
_UNIT = any_of(
    """units pieces pcs miles feet ft metres meters litres liters gallons tons tonnes pounds lbs? oz
    grams kg km cm mm mg mcg ml iu rpm psi kwh? mah watts volts sq cubic acres hectares
    square_(?:feet|foot|met(?:er|re)s|miles|yards)
    dollars euros usd eur gbp bytes bits [kmgt]i?b [kmg]?hz [kmg]bps px pixels ms milliseconds
    seconds secs"""
)
_COUNTED = any_of(
    """items copies boxes parts rows records lines columns cells entries files pages words
    characters chars tokens requests queries events errors iterations steps samples users people
    visitors views clicks downloads subscribers followers votes points seats licences licenses
    pallets cases bottles packs sheets"""
)
_MEASURE = any_of(
    """total limit maximum max minimum count quantity qty size capacity costs? price weighs"""
)
# A number right after one of these may be its reference, so a verb must come between.
_MAY_MEASURE = any_of(
    """weight mileage odometer population revenue budget salary rent timeout buffer
    length width height depth distance altitude volume throughput score average amount sum"""
)
_CHANGE = any_of(
    """rose rises? grew grows? jump(?:s|ed)? climb(?:s|ed)? fell falls? drop(?:s|ped)? doubled
    (?:in|de)creased? raised? lowered reduced? peak(?:s|ed)? capped"""
)
_ROUGHLY = any_of("roughly approx(?:imately)? nearly almost at_least at_most more_than less_than")
_ALONE = r"(?<![\w+\#/.-]) (?<!\d[ ])"
# Nine digits that are not round may be a social security number.
_AMOUNT = r"""(?!(?:[ ]?\d){9}(?<!000)) (?: [1-9]\d{3,8} | [1-9]\d{0,2} (?:[ ]\d{3}){1,2} )
    (?![\w/-]|[ .,]\d)"""
_NO_YEAR = r"(?!(?:19|20)\d\d\b)"
_SHORT = rf"{_NO_YEAR} (?=\d{{4,6}}\b) {_AMOUNT}"  # seven digits may be a phone's
_ROUND = rf"(?=\d{{2,4}}00\b) {_SHORT}"  # for where a code or a postcode may stand as well
_QUANTITY = re.compile(
    rf"""{_ALONE} (?<!\b(?:my|in)[ ]) (?<!\b(?:the|our|his|her)[ ](?=19|20))
         (?:{_SHORT}[ ](?:-|to|or)[ ])? {_AMOUNT} (?=[ ](?:{_UNIT}|{_COUNTED})\b)
       | \b {_MEASURE} (?:[ ](?:is|was|of)|[ ]?[:=])? [ ]? {_AMOUNT}
       | \b (?:{_MEASURE}|{_MAY_MEASURE}) [ ](?:is|was|of|reads|says|shows)[ ] {_SHORT}
       | \b (?:{_MEASURE}|{_MAY_MEASURE}|{_CHANGE}|quote|estimate) [ ](?:is|was|of|to|at|by)[ ]
         {_ROUND}
       | {_ALONE} {_ROUND}
         (?=[ ](?:more|fewer|per|each|(?:dai|week|month|year)ly|a[ ](?:day|week|month|year))\b)
       | \b {_CHANGE} [ ] (?:from[ ]{_SHORT}[ ])? to [ ] {_SHORT}
       | \b {_ROUGHLY} [ ] {_SHORT} | {_ALONE} {_SHORT} (?=[ ](?:out[ ])?of[ ](?:the[ ])?\d)
       | {_ALONE} (?=[1-9]\d{{0,4}}0000\b) {_AMOUNT}""",
    _FLAGS,
)
# "Order 12000 units" is an amount, but "account 48213977 EUR" and "order 771200 items" are not.
MEASURED = re.compile(rf"{_ALONE} [1-9] (?:\d\d?0|\d)00 (?=[ ](?-i:{_UNIT}|{_COUNTED})\b)", _FLAGS)
FRACTION = re.compile(
    r"""(?<![\w/]) (?<!\bon[ ]) [1-9]\d?/[1-9]\d
        (?=[ ](?:(?:of[ ]an[ ])?inch|stars|(?:marks|points)(?![ ](?:a|an|the|to|at|his|her|my)\b)))
      | \b (?:scored?|rated?|grade) (?:[ ](?:is|was|of|it))? [ ] [1-9]\d?/[1-9]\d (?![\w/])""",
    _FLAGS,
)
# After "the" or "for", four digits are a year, as in "the 2019 records".
_BEFORE_PLURAL = re.compile(
    rf"""(?: {_ALONE} {_SHORT} | {_ALONE} {_AMOUNT} (?=[ ]\w{{3,20}}[ ](?:per|a|an|each)[ ])
           | \b (?!entered|typed|dial|used|tried|texted|called)
             (?P<verb> [a-z]{{2,20}}ed|have|has|had|need|needs|sold|sent|got|covers|about|only)
             [ ] {_AMOUNT} (?<!\d{{7}}) )
         (?=[ ](?P<noun>[a-z]{{3,20}})s\b)""",
    _FLAGS,
)
_COUNTABLE = word_set("order message ticket label home customer")
_ROLES = word_set(ROLES)


def find_quantities(text: str, language: Language) -> Iterator[tuple[int, int]]:
    yield from (match.span() for match in _QUANTITY.finditer(text))
    for match in _BEFORE_PLURAL.finditer(text):
        noun = match["noun"]
        is_an_object = match["verb"] and language.lexicon.is_inflected(f"{noun}s")  # and so no verb
        is_a_thing = is_an_object or language.lexicon.is_only_a_noun(noun) or noun in _ROLES
        may_be_a_year = re.search(r"\b(?:19|20)\d\d\Z", match[0])
        if (is_a_thing and not may_be_a_year) or noun in _COUNTABLE:
            yield match.span()
