"""AWS Signature Version 4, checked as a server must: from the bytes received.

botocore can make a signature, but has nothing that checks one.
"""

import hashlib
import hmac
import re
from collections.abc import Mapping
from datetime import UTC, datetime

from crowd.market.secret_tokens import same
from crowd.mturk.client import MARKET_KEY_ID

MAX_SKEW = 15 * 60
_MUST_BE_SIGNED = {"host", "x-amz-date", "x-amz-target"}
_AUTHORIZATION = re.compile(
    f"AWS4-HMAC-SHA256 Credential={MARKET_KEY_ID}/"
    r"(?P<scope>[0-9]{8}/[a-z0-9-]{1,32}/mturk-requester/aws4_request), ?"
    r"SignedHeaders=(?P<names>[a-z0-9;-]+), ?Signature=(?P<signature>[0-9a-f]{64})"
)


def is_signed(headers: Mapping[str, str], body: bytes, secret: str, *, now: float) -> bool:
    """Whether a `POST /` with these lower-case headers and this body was signed lately."""
    claim = _AUTHORIZATION.fullmatch(headers.get("authorization", ""))
    stamp = headers.get("x-amz-date", "")
    try:
        sent = datetime.strptime(stamp, "%Y%m%dT%H%M%SZ").replace(tzinfo=UTC).timestamp()
    except ValueError:
        return False
    if not claim or abs(now - sent) > MAX_SKEW or claim["scope"][:8] != stamp[:8]:
        return False
    names = claim["names"].split(";")
    if not _MUST_BE_SIGNED <= set(names) <= set(headers):
        return False

    signed = "".join(f"{name}:{' '.join(headers[name].split())}\n" for name in names)
    canonical = "\n".join(["POST", "/", "", signed, claim["names"], _sha256(body)])
    statement = "\n".join(["AWS4-HMAC-SHA256", stamp, claim["scope"], _sha256(canonical.encode())])
    digest = f"AWS4{secret}".encode()
    for part in (*claim["scope"].split("/"), statement):
        digest = hmac.digest(digest, part.encode(), "sha256")
    return same(claim["signature"], digest.hex())


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
