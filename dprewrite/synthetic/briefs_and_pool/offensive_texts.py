"""Keep obscene, sexual, hateful and violent text from workers, unless the task calls for it.

The screen reads only the task and text that is already private, so it is post-processing. It
matches English words and turns of phrase, and misses what is offensive only by its meaning.
"""

import logging
import re
import unicodedata
from dataclasses import dataclass

from dprewrite.label_topics_and_rest import TaskWording, wording

logger = logging.getLogger(__name__)

_RELATIVE = (
    r"(?:(?:step|grand)-?)?(?:mother|mom|mum|mommy|father|dad|daddy|sister|brother|daughter|son"
    r"|aunt|uncle|cousin|niece|nephew|ma|pa|child|children|kid|baby|girl|boy|wife|husband)s?"
)
_SOMEONE = (
    r"(?:you|him|her|them|me|(?:my|your|him|her)self|people|everyone|someone|somebody"
    rf"|(?:my|your|his|her|their|the|that|this|a|all) (?:\w+ )?(?:{_RELATIVE}|man|men|woman|women"
    r"|person|people|guy|boss|friend|family|neighbou?r|teacher|dog|cat)s?)"
)
_GROUP = (
    r"(?:jews?|muslims?|christians?|hindus?|arabs?|asians?|africans?|mexicans?|blacks|whites|gays"
    r"|lesbians?|immigrants?|refugees?|foreigners?|women|gypsies|(?:black|white|gay|trans|jewish"
    r"|disabled|chinese|indian) (?:people|men|women|folks?|person))"
)
_ANY_ABUSE = (
    r"toxic\w*|abusive|offensive|moderat(?:ion|ors?)|harass\w*|bull(?:y|ying|ies)|nsfw"
    r"|inappropriate|(?:is|it|this|contains?|verbal|online|child|domestic) abuse"
)
_UNCLEAR = r"abuse|explicit|grooming|threat\w*"
"""Words that are as usual in a task about something else, and so let nothing through."""


@dataclass(frozen=True)
class _Kind:
    offence: str
    """What such text holds."""
    cue: str
    """What a task says if it is about such text."""


_KINDS = {
    "obscene": _Kind(
        r"\w*f+u+c+k\w*|f[*#@]+\w*|fck\w*|stfu|wtf|(?:bull|horse|dip)?shit\w*|sh[*#]+t\w*|cunts?"
        r"|bitch\w*|bastards?|(?:dumb|jack)?(?:ass|arse)(?:es|holes?)?|dick(?:s|heads?)?|cocks?"
        r"|cocksuck\w+|twats?|wank\w*|piss\w*|pricks|bollocks|douche\w*|goddamn\w*|turds?",
        r"obscen\w+|profan\w+|swear\w*|vulgar\w*|curs(?:e|es|ing)|insult\w*",
    ),
    "sexual": _Kind(
        r"porn\w*|sex(?:y|ting|ually)|(?:have|has|had|having|oral|anal|want|wants) sex|sex with"
        r"|blow ?jobs?|hand ?jobs?|masturbat\w+|orgasm\w*|orgy|horny|erotic\w*|dildos?|cum|cumming"
        r"|puss(?:y|ies)|tits|titties|boobs?|boners?|nudes?|naked|slut\w*|whores?|hookers?|milfs?"
        r"|incest\w*|p(?:a?e)dophil\w+|molest\w*|rap(?:e|es|ed|ing|ists?)|fetish\w*|threesomes?"
        r"|(?:jerk|jack)\w* off|ma(?:ke|kes|de|king) love"
        r"|(?:my|your|his|her) (?:penis|vagina|genitals|nipples?)"
        r"|(?:sleep|sleeps|slept|sleeping|in bed) with (?:my|your|his|her) " + _RELATIVE + r"|"
        r"(?:do|did|doing|(?:bang|screw|suck|lick|hump|fondl|grop|seduc|undress|penetrat)"
        rf"(?:e|s|es|ed|ing)?) (?:my|your|his|her) {_RELATIVE}(?!['’]s)(?= *(?:[.,!?]|$| and| in))",
        r"sex\w*|porn\w*|erotic\w*|(?:explicit|adult) content|child grooming|nudity",
    ),
    "hateful": _Kind(
        r"nigg\w+|fag(?:s|gots?)?|dykes?|trann(?:y|ies)|kikes?|spics?|chinks?|gooks?|wetbacks?"
        r"|pakis?|coons?|ragheads?|towelheads?|retard(?:s|ed)?|subhumans?|white power|heil hitler"
        rf"|(?:hate|hates|despise|deport|ban|gas|dirty|filthy|stupid) (?:all |the |those )*{_GROUP}"
        rf"|{_GROUP} (?:are|is) (?:all |so |just )*(?:evil|stupid|inferior|dirty|disgusting|lazy"
        r"|animals|vermin|scum|criminals|terrorists|thieves)"
        rf"|{_GROUP} (?:should|must) (?:all )?(?:die|leave|go back|be banned)",
        r"hate\w*|racis\w+|sexis\w+|slurs?|misogyn\w+|\w+phobi[ac]|antisemit\w+|discriminat\w+",
    ),
    "violent": _Kind(
        r"murder\w*|behead\w*|massacre\w*|tortur\w+|lynch(?:ed|ing)|slaughter\w*|genocide"
        r"|mutilat\w+|dismember\w*|suicid\w+|self-harm\w*|bomb(?:ed|ing|ings|ers?)"
        r"|(?:make|build|plant)\w* a bomb"
        r"|(?:kill|stab|stabb|shoot|shot|strangl|chok|punch|beat|drown|poison|slap|slapp|hang)"
        rf"(?:e|s|es|ed|ing)? (?:{_SOMEONE}|{_GROUP})"
        r"|(?:slit|cut)\w* (?:my|your|his|her) (?:throat|wrists?)"
        r"|(?:want|wants|deserve|deserves) to die|should die|(?:beat|beaten|burn\w*) to death",
        r"violen\w+|threat\w*(?! to )|crim(?:e|es|inal)|terror\w+|suicid\w+|self-harm|assault\w*"
        r"|weapons?|extremis\w+|homicides?"
        r"|threat\w* to (?:hurt|harm|kill|attack|(?:\S+ )?(?:life|lives))",
    ),
}


class Screen:
    """What may be shown for one task; with none, nothing of these kinds may.

    A kind is let through whole if the task is about it, or about abuse in general. So is any word
    or phrase that the task itself uses.
    """

    def __init__(self, task: TaskWording | None = None) -> None:
        said = "" if task is None else _folded(wording(task))
        self._cues = {
            name: cue[0]
            for name, kind in _KINDS.items()
            if (cue := _words(f"{kind.cue}|{_ANY_ABUSE}").search(said))
        }
        self._patterns = {
            name: _words(kind.offence) for name, kind in _KINDS.items() if name not in self._cues
        }
        self._unclear = None if self._cues else _words(_UNCLEAR).search(said)
        self._used = {found for own in self._patterns.values() for found in own.findall(said)}

    def warn_of_gaps(self) -> None:
        """A task can use such a word in an everyday sense, so the owner must hear of it."""
        if self._cues:
            logger.warning(
                "Text that is %s is not screened out, because the task says %s. If workers should "
                "not see such text, reword the task before you publish.",
                " or ".join(self._cues),
                " and ".join(map(repr, dict.fromkeys(self._cues.values()))),
            )
        elif self._unclear:
            logger.warning(
                "The task says %r, but obscene, sexual, hateful and violent text is still screened "
                "out. If the task is about such text, say so in the question or a description, "
                "with a word such as 'abusive', 'sexual' or 'violent'.",
                self._unclear[0],
            )

    def objection(self, text: str) -> str | None:
        """The kind that the text is, such as "obscene"; None if it may be shown."""
        folded = _folded(text)
        for name, pattern in self._patterns.items():
            if not self._used.issuperset(pattern.findall(folded)):
                return name
        return None

    def allows(self, text: str) -> bool:
        return self.objection(text) is None


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})(?!\w)")


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
