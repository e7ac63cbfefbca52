"""The market's one secret, and the links, cookies and form tokens that derive from it."""

import hmac
import secrets
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from corpus.errors import InputError
from corpus.safe_writing import write_text

MIN_LENGTH = 32


def same(given: str, expected: str) -> bool:
    """Compare in constant time, whatever characters a stranger sent."""
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode())


@dataclass(frozen=True)
class Keys:
    secret: str = field(repr=False)

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read the key, making one on first use."""
        if not path.exists():
            write_text(path, secrets.token_urlsafe(32) + "\n")
        secret = path.read_text(encoding="utf-8-sig", errors="replace").strip()
        if len(secret) < MIN_LENGTH:
            raise InputError(f"{path} is under {MIN_LENGTH} characters. Delete it for a new key.")
        return cls(secret)

    def token(self, purpose: str, subject: object = "") -> str:
        message = f"{purpose}:{subject}".encode(errors="replace")
        return hmac.digest(self.secret.encode(), message, "sha256")[:16].hex()

    def worker_token(self, worker: str) -> str:
        return f"{worker}.{self.token('worker', worker)}"

    def worker_of(self, token: str) -> str | None:
        worker = token.partition(".")[0]
        return worker if same(token, self.worker_token(worker)) else None
