"""Dates, times, ages and durations. Words that only point from now ("tomorrow") identify nobody."""

from pii.rules.base import Rule
from pii.text.patterns import any_of

_PLAIN_MONTH = any_of("january february april june july august september october november december")
_SHORT_MONTH = any_of("jan feb mar apr jun jul aug sep sept oct nov dec")
MONTH = rf"(?:{_PLAIN_MONTH}|march|may|{_SHORT_MONTH})"
WEEKDAY = any_of("monday tuesday wednesday thursday friday saturday sunday")
_SHORT_WEEKDAY = any_of("mon tue tues wed weds thu thur thurs fri sat sun")

_UNITS = any_of("one two three four five six seven eight nine")
_TEENS = any_of("ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen")
_TENS = any_of("twenty thirty forty fifty sixty seventy eighty ninety")
_NUMBER_WORD = rf"(?:{_TENS}(?:[ -]{_UNITS})?|{_TEENS}|{_UNITS})"
_NUMBER = rf"(?:\d{{1,3}}|{_NUMBER_WORD})"
_FIRST_NINE = any_of("first second third fourth fifth sixth seventh eighth ninth")
_ORDINAL = rf"""(?: [0-3]?\d(?:st|nd|rd|th) | (?:twenty|thirty)[ -]?{_FIRST_NINE} | {_FIRST_NINE}
    | tenth | eleventh | twelfth | (?:thir|four|fif|six|seven|eigh|nine)teenth
    | twentieth | thirtieth )"""
_DAY_DIGITS = r"(?:[12]\d|3[01]|0?[1-9])"
_MONTH_DIGITS = r"(?:1[0-2]|0?[1-9])"
_DAY = rf"(?:{_ORDINAL}|{_DAY_DIGITS}(?![:.]\d)|{_NUMBER_WORD})\b"
_NOT_AN_HOUR = r"(?![ ]?(?:[ap]\.?m\b|o'?clock))"
_MORE_DAYS = rf"(?:(?:[ ]?[-&][ ]?|[ ](?:and|or|to|through)[ ]) {_DAY} {_NOT_AN_HOUR}){{0,3}}"
_YEAR_DIGITS = r"(?:1[89]|20)\d\d"
_SPOKEN_YEAR = rf"""(?: (?:nineteen|twenty)[ ](?:oh[ ]{_UNITS}|{_TENS}(?:[ -]{_UNITS})?|{_TEENS})
    | two[ ]thousand[ ](?:and[ ])?{_NUMBER_WORD} )"""
_YEAR = rf"(?:{_YEAR_DIGITS}|'\d\d|{_SPOKEN_YEAR})\b"
_KIND_OF_YEAR = any_of("fiscal financial tax calendar academic school policy")
_THEN_YEAR = rf"(?:\.?(?:[ ]?,\s?|[ ]of[ ]|\s){_YEAR})"
_PHRASE_END = rf"""(?= [ ]?[.,;:!?)\n] | [ ]?$ | [ ]{
    any_of("at and but or from to in on for so when with because i we he she they now last this")
}\b )"""
_NOT_AN_AMOUNT = rf"""(?! [.,]\d | [ ]?% | [ ]{
    any_of(
        "dollars? euros? pounds? usd eur gbp km kg mg ml m miles? feet ft sq square metres? "
        "meters? units? items? people points? words? times calories hours? minutes? days? years?"
    )
}\b )"""

_ZONE = rf"(?:[ ]?(?:{any_of('utc gmt [ecmp][sd]t ces?t bst ist aest z')}\b(?:[+-]\d\d?)?))?"
_MERIDIEM = r"(?:[ ]?(?:[ap]\.[ ]?m\b\.?|[ap]m\b))"
_HOUR_WORD = rf"(?:{_UNITS}|ten|eleven|twelve)"
_HOUR = rf"(?:1[0-2]|0?[1-9]|{_HOUR_WORD})"
_CLOCK = rf"(?:{_HOUR}(?:[:. ]?[0-5]\d|[ -](?:oh[ ])?{_NUMBER_WORD})?)"
_DAY_PART = r"(?:[ ]in[ ]the[ ](?:morning|afternoon|evening)|[ ]at[ ]night|[ ]tonight|[ ]noon)"
_HAS_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_HAS_WEEKDAY = rf"{_SHORT_WEEKDAY}\b"

_DATES = (
    Rule(
        "date",
        "DATE",
        rf"""\b {_DAY} {_MORE_DAYS} \.? (?:[ ]day)? (?:[ ]of)? \s {MONTH} \b
             (?! (?<=may)[ ](?:be|have|not|also)\b ) {_THEN_YEAR}?""",
        needs=_HAS_MONTH,
    ),
    Rule(
        "date",
        "DATE",
        rf"""\b {MONTH} \b (?: \.?[ ](?:the[ ])? {_DAY} {_MORE_DAYS} {_THEN_YEAR}?
                           | {_THEN_YEAR} )""",
        needs=_HAS_MONTH,
    ),
    Rule(
        "date",
        "DATE",
        rf"""\b (?: \d{{1,4}} [-/.]? {MONTH} (?:[-/.]? \d{{2,4}})?
                  | {MONTH} [-/]? \d{{1,4}} (?:[-/] \d{{2,4}})? ) \b""",
        needs=r"\d",
    ),
    Rule("month", "DATE", rf"\b (?:{_PLAIN_MONTH}|feb|sept?|oct|nov) \b", 0.6, needs=_HAS_MONTH),
    Rule(
        "month",
        "DATE",
        rf"""\b {any_of("in since until till of last next early late mid by from during for")} [ -]
             (?P<value> march | may(?![ ](?:be|have|not|i)\b) | {_SHORT_MONTH} ) \b""",
        score=0.7,
        needs=_HAS_MONTH,
    ),
    Rule("weekday", "DATE", rf"\b {WEEKDAY} s? \b", 0.7, needs="day"),
    Rule(
        "weekday",
        "DATE",
        rf"\b {_SHORT_WEEKDAY} \b (?= \.?,?[ ](?:{_DAY_DIGITS}|{MONTH}\b) | -{_SHORT_WEEKDAY}\b )",
        score=0.7,
        needs=_HAS_WEEKDAY,
    ),
    Rule(
        "weekday",
        "DATE",
        rf"\b (?:(?:on|next|last|this|until|by|every)[ ]|mon-) (?P<value>{_SHORT_WEEKDAY}) \b",
        score=0.6,
        needs=_HAS_WEEKDAY,
    ),
    Rule(
        "day_of_month",
        "DATE",
        rf"""\b (?: {WEEKDAY},?[ ](?:the[ ])?
                  | (?:on|by|until|since|for|from|before|after)[ ]the[ ] )
             (?P<value> {_ORDINAL} ) {_PHRASE_END}""",
        score=0.7,
    ),
    Rule(
        "numeric_date",
        "DATE",
        rf"""(?<!\w) (?<!\d[./]) (?:
              {_YEAR_DIGITS} (?P<a>[-/.]) \d\d? (?P=a) \d\d?
              (?:T\d\d:\d\d(?::\d\d(?:\.\d{{1,9}})?)? (?:Z|[+-]\d\d:?\d\d)?)?
            | {_DAY_DIGITS} (?P<b>[-/.]|\.[ ]|[ ]/[ ]|[ ]) {_DAY_DIGITS} (?P=b) {_YEAR_DIGITS}
            | {_DAY_DIGITS} (?P<c>[-/]) {_DAY_DIGITS} (?P=c) \d\d
            | [0-3]\d \. [01]\d \. \d\d
            | {_MONTH_DIGITS} [-/] {_YEAR_DIGITS}
            | (?:0[1-9]|1[0-2]) / \d\d | [0-3]\d / (?:0[1-9]|1[0-2])
            | (?:19|20)\d\d (?:0[1-9]|1[0-2]) [0-3]\d (?:T?\d{{4,6}}Z?)?
            ) (?!\w|[./]\d)""",
        needs=r"\d\d",
    ),
    Rule(
        "numeric_date",
        "DATE",
        rf"""\b (?:on|by|until|since|due|born|{WEEKDAY},?) [ ]
             (?P<value> {_DAY_DIGITS}/{_DAY_DIGITS} ) \b""",
        score=0.7,
        needs=r"\d/\d",
    ),
    Rule(
        "numeric_date",
        "DATE",
        r"(?<!\d) (?:\d{2,4}[ ]?[年년][ ]?)? \d\d?[ ]?[月월][ ]? \d\d?[ ]?[日号일]",
        needs="[月월]",
    ),
    Rule(
        "year",
        "DATE",
        rf"""(?<![\w$€£\#]) (?<!\d[.,])
             (?:19\d\d|20[0-4]\d) (?:[-/](?:19|20)?\d\d|'?s)? \b {_NOT_AN_AMOUNT}""",
        score=0.6,
        needs=r"(19|20)\d\d",
    ),
    Rule(
        "period",
        "DATE",
        rf"""\b (?: (?:fy|cy|[qh][1-4][ -]?(?:fy)?) [ -]? (?:{_YEAR_DIGITS}|'?\d\d)
                    (?:[-/]\d{{2,4}})?
                  | (?:{_KIND_OF_YEAR}[ ])? year (?:[ ]of|:)? [ ] {_YEAR_DIGITS} (?:[-/]\d{{2,4}})?
                  | {_YEAR_DIGITS} (?:[-/]\d{{2,4}})? [ ] {_KIND_OF_YEAR} [ ] year
                  | (?: (?:first|second|third|fourth|last)[ ](?:quarter|half) | q[1-4]
                      | spring | summer | autumn | fall | winter | christmas | easter )
                    (?:[ ]of|,)? [ ] {_YEAR_DIGITS} ) \b""",
        score=0.7,
        needs=r"(?:19|20|y|q\d ?'?)\d\d",
    ),
    Rule(
        "year",
        "DATE",
        rf"\b (?:in|since|of|until|born) [ ] (?P<value> {_YEAR} ) {_NOT_AN_AMOUNT}",
        score=0.6,
    ),
)

_TIMES = (
    Rule(
        "time",
        "TIME",
        rf"""(?<![\w:]) (?:[01]?\d|2[0-4]) : [0-5]\d (?::[0-5]\d(?:\.\d{{1,9}})?)? (?!\d|:\w)
             {_MERIDIEM}? {_ZONE}""",
        needs=r"\d:\d",
    ),
    Rule(
        "time",
        "TIME",
        rf"""(?<![\w$€£]) (?:{_CLOCK} (?:[ ]?-[ ]?|[ ](?:and|to|or|till)[ ]))? {_CLOCK}
             (?: [ ]?o'?[ ]?clock\b {_MERIDIEM}? | {_MERIDIEM} | (?={_DAY_PART}\b) ) {_ZONE}""",
        needs=r"[ap]\.? ?m\b|clock|morning|noon|evening|night",
    ),
    Rule(
        "time",
        "TIME",
        rf"""\b (?: (?:half|quarter)[ ](?:past|to|after)[ ]{_HOUR}
                  | (?:five|ten|twenty(?:[ -]five)?)[ ]past[ ]{_HOUR}
                  | (?:12[ ])?(?:noon|midnight|midday)
                  | (?:[01]\d|2[0-3])[.]?[0-5]\d[ ]?(?:hrs|hours)
                  | (?:[01]?\d|2[0-3])h[0-5]\d ) \b""",
        score=0.7,
    ),
    Rule(
        "time",
        "TIME",
        rf"""\b (?:at|around|until|till|before|after) [ ]
             (?P<value> {_CLOCK} | (?:[01]\d|2[0-3])\.?[0-5]\d ) (?![.,:]\d)
             (?: {_PHRASE_END} | (?=[ ](?:today|tomorrow|yesterday|sharp)\b) )""",
        score=0.5,
    ),
)

_AGES = (
    Rule(
        "age",
        "AGE",
        rf"""\b {_NUMBER} (?= [ -]? (?:years?|yrs?|months?|weeks?) (?:[ -]olds?|[ ]of[ ]age)\b
                            | [ -]? (?:y/o|y\.o|yo)\b )""",
        needs=r"old|age|y[/.]?o\b",
    ),
    Rule(
        "age",
        "AGE",
        rf"""\b (?:aged?[*"]{{0,2}}(?:[ ]?[:=]|[ ]of|[ ]is)?[*" ]{{1,4}}|age:|turn(?:ed|s|ing)?[ ])
             (?P<value> (?!one\b){_NUMBER} ) \b (?![.,]\d|%|[ ]degrees)""",
        score=0.8,
        needs="age|turn",
    ),
    Rule(
        "age",
        "AGE",
        rf"""\b (?: (?:i|he|she|who|they|we|you) (?:'?m|'s|'re|[ ](?:am|is|was|are|were))
                  | (?:son|daughter|wife|husband|mother|father|mum|mom|dad|child)[ ](?:is|was) )
             [ ] (?:(?:now|only|just|almost|nearly|about)[ ])?
             (?P<value> (?!one\b){_NUMBER} ) (?![.,:]\d) (?:{_PHRASE_END}|(?=[ ]years))""",
        score=0.7,
    ),
    Rule("age", "AGE", r"(?<=[(\[]) (?:\d\d[ /]?[mf]|[mf][ /]?\d\d) (?=[)\]])", needs=r"\d\d"),
    Rule(
        "age",
        "AGE",
        rf"\b (?:\d{{1,3}}(?:st|nd|rd|th)|{_ORDINAL}) (?=[ ]birthday)",
        needs="birthday",
    ),
)

# The length of a sentence, a job or a stay narrows down who is meant, as its dates do.
_DURATION = Rule(
    "duration",
    "DURATION",
    rf"""(?<![\w.,]) {_NUMBER} (?:[ ]\(\d{{1,3}}\))? [ -]
         (?:(?:business|working|{_KIND_OF_YEAR})[ ])?
         (?:day|week|month|year)s?\b (?![ -]old|[ ]of[ ]age|[ ]a[ ](?:week|month|year))""",
    score=0.5,
    needs="day|week|month|year",
)

RULES = (*_DATES, *_TIMES, *_AGES, _DURATION)
