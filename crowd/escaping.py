"""Text that stays text inside HTML, inside XML's CDATA, and inside a batch template."""

import re

_PLANE_ENDS = "".join(chr(plane << 16 | low) for plane in range(17) for low in (0xFFFE, 0xFFFF))
_ILLEGAL = re.compile(
    f"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef{_PLANE_ENDS}]"
)
# MTurk refuses four-byte characters, and a batch template would expand ${...}.
_SPECIAL = re.compile("[&<>\"'$\n\r\U00010000-\U0010ffff]")


def legal(text: str) -> str:
    """The text with a space for each character that XML or HTML forbids."""
    return _ILLEGAL.sub(" ", text)


def escape(text: str) -> str:
    return _SPECIAL.sub(lambda match: f"&#{ord(match[0])};", legal(text))
