"""What a chat completion says and what it used, in each provider's dialect."""

import re
from dataclasses import dataclass, field
from typing import Any

_RAN_OUT = re.compile(r"length|max_tokens|context_window", re.I)
_FILTERED = re.compile(r"filter|refusal|safety|prohibited|recitation|blocklist|spii|guard", re.I)
# A chat template may put the opening tag in the prompt, so a reply can hold the closing one alone.
_THINK = r"(?:\w+:)?(?:think|thinking|thought|reasoning)"
_THOUGHTS_END = re.compile(
    rf"[<\[◁]/{_THINK}[>\]▷]|<\|end_(?:of_)?{_THINK}\|>|<channel\|>|<\|channel\|>final<\|message\|>"
    r"|assistantfinal|\[BEGIN FINAL RESPONSE\]|^Here is my response:|^\.\.\.done thinking\.",
    re.I | re.M,
)
_THOUGHTS_BEGIN = re.compile(
    rf"[<\[◁]{_THINK}[>\]▷]|<\|(?:begin_of|start)_{_THINK}|<\|channel", re.I
)
# Models that think often wrap what follows, and a server may pass on its model's special tokens.
_WRAPPING = re.compile(r"</?(?:answer|response|final)>|<[|｜][\w▁]+[|｜]>|\[END FINAL RESPONSE\]")


@dataclass(frozen=True)
class Usage:
    """The tokens that are billed. The completion's include those that the model thought with."""

    prompt_tokens: int
    completion_tokens: int


@dataclass(frozen=True)
class Reply:
    """`text` is the model's answer, without its thinking; None if it or its filter refused.

    `usage` is None if the endpoint reported none. A reply that is `cut_short` ran out of tokens,
    and its text is empty: half an answer cannot be told from half a thought.
    """

    text: str | None = field(repr=False)
    usage: Usage | None
    cut_short: bool = False


def read_reply(body: Any, max_tokens: int) -> Reply:
    """Raises ValueError if `body` is not a chat completion."""
    try:
        choice, usage = body["choices"][0], _read_usage(body.get("usage"))
        message, reason = choice.get("message"), choice.get("finish_reason") or ""
        if _FILTERED.search(reason):
            return Reply(None, usage)
        if _RAN_OUT.search(reason) or (not reason and usage and _used_up(usage, max_tokens)):
            return Reply("", usage, cut_short=True)
        if message.get("refusal"):
            return Reply(None, usage)
        text = message.get("content") or ""
        if isinstance(text, list):
            text = "".join(part["text"] for part in text if part.get("type") == "text")
        # A lone surrogate is valid JSON, but no file or database would take it.
        answer = _THOUGHTS_END.split(text.encode(errors="replace").decode())[-1].strip()
    except (LookupError, TypeError, AttributeError):
        raise ValueError("not a chat completion") from None
    # Some servers report an ordinary stop when the tokens ran out before the answer began.
    if _THOUGHTS_BEGIN.search(answer) or (not answer and usage and _used_up(usage, max_tokens)):
        return Reply("", usage, cut_short=True)
    return Reply(_WRAPPING.sub("", answer).strip(), usage)


def _used_up(usage: Usage, max_tokens: int) -> bool:
    return usage.completion_tokens >= max_tokens


def _read_usage(usage: Any) -> Usage | None:
    """Gemini and xAI leave thinking out of `completion_tokens`, and count it in the total."""
    match usage:
        case {"prompt_tokens": int(read)} if read > 0:
            written, total = usage.get("completion_tokens"), usage.get("total_tokens")
            thought = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
            if total:
                written = max(written or 0, total - read)
            elif thought and thought > (written or 0):
                written = (written or 0) + thought
            return Usage(read, written) if isinstance(written, int) and written >= 0 else None
    return None
