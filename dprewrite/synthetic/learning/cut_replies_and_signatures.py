"""Cut quoted replies and signatures from a message, by fixed rules that see one record at a time.

They hold other people's words, and repeat across many records, which is what gets published.
"""

import re

SIGNATURE_LINES = 8
SIGNATURE_WORDS = 12  # in a line; a longer one is prose

_HISTORY = re.compile(
    r"""^[ \t]*(?:
        -{2,}[ ]?(?:original|forwarded|reply[ ]above)[^\n]{0,40}-{2,}
        |begin[ ]forwarded[ ]message:
        |(?:on|am|le|el|op|il)[ ][^\n]{0,200}?\d[^\n]{0,200}?\n?[^\n]{0,100}?
            \b(?:wrote|schrieb|écrit|escribió|schreef|scritto)\b[^\n:]{0,100}:[ \t]*$
        |\*?(?:from|von|de):[^\n]{1,200}\n[ \t]*\*?(?:sent|date|to|gesendet|envoyé|enviado)[ ]?:
    )""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_FOOTER = re.compile(
    r"""--|_{5,}|sent[ ]from[ ]my[ ].{1,30}|get[ ]outlook[ ]for[ ].{1,20}
    |(?:confidentiality[ ]notice|disclaimer):.*
    |this[ ](?:e-?mail|message)\b.{0,80}\b(?:confidential|intended[ ](?:only|solely)).*""",
    re.IGNORECASE | re.VERBOSE,
)
_FAREWELLS = r"""(?:(?:best|kind|kindest|warm|warmest|with)[ ]){0,2}regards|best[ ]wishes
    |(?:yours[ ])?sincerely|yours[ ](?:faithfully|truly)|mit[ ]freundlichen[ ]grüßen|cordialement"""
_SIGN_OFF = re.compile(
    rf"""(?:{_FAREWELLS}|(?:many[ ])?thanks(?:[ ]again|[ ]in[ ]advance|[ ](?:and|&)[ ]regards)?
    |thank[ ]you|cheers|best|all[ ]the[ ]best|saludos)[,.!]?""",
    re.IGNORECASE | re.VERBOSE,
)
# Exports often join a message's lines into one.
_JOINED_HISTORY = re.compile(
    r"\sOn [^\n]{0,60}?\d{4}[^\n]{0,140}? wrote:|-{3,} ?Original Message ?-{3,}|\sSent from my \w"
)
_JOINED_SIGN_OFF = re.compile(
    rf"(?<=[.!?])[ ]+(?i:{_FAREWELLS}|thanks|thank[ ]you|cheers),[ ]+[A-Z<][^\n?]{{0,150}}\Z",
    re.VERBOSE,
)
_SENTENCE = re.compile(r"\?|\b(?:I|[Mm]y|[Ww]e|it|is|was|not|you)\b")


def own_words(text: str) -> str:
    """What the author wrote in this message. If that would be nothing, the text as it is."""
    own = re.sub(r"\r\n?", "\n", text)
    for history in (_HISTORY, _JOINED_HISTORY):
        if found := history.search(own):
            own = own[: found.start()]
    lines = [line for line in map(str.strip, own.split("\n")) if line and line[0] != ">"]
    for row in range(1, len(lines)):
        signed = _SIGN_OFF.fullmatch(lines[row]) and _is_signature(lines[row + 1 :])
        if signed or _FOOTER.fullmatch(lines[row]):
            del lines[row:]
            break
    own = "\n".join(lines)
    if (found := _JOINED_SIGN_OFF.search(own)) and not _SENTENCE.search(found[0].partition(",")[2]):
        own = own[: found.start()]
    return own or text


def _is_signature(lines: list[str]) -> bool:
    """Whether all that comes before any footer is a few short lines that are not sentences."""
    for row, line in enumerate(lines):
        if _FOOTER.fullmatch(line):
            break
        if row >= SIGNATURE_LINES or len(line.split()) > SIGNATURE_WORDS:
            return False
        if row == 0 and _SENTENCE.search(line):
            return False
    return True
