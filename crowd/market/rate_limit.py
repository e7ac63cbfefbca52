"""How often one network address may do something."""

import ipaddress
import math
import threading

from fastapi import HTTPException, Request

_MOST_ADDRESSES = 10_000


class Limiter:
    """Allows `burst` events at once, and then one every `seconds`. A restart forgets them."""

    def __init__(self, burst: int, seconds: float, what: str) -> None:
        self._allowance = (burst - 1) * seconds
        self._seconds = seconds
        self._what = what
        self._rested_at: dict[str, float] = {}
        self._lock = threading.Lock()

    def check(self, request: Request, now: float) -> None:
        """Refuse the request if its address has used up its allowance."""
        wait = math.ceil(self._rested_at.get(_address(request), now) - now - self._allowance)
        if wait > 0:
            message = f"Too many {self._what} have come from your network. Try again in {wait} s."
            raise HTTPException(429, message, {"Retry-After": str(wait)})

    def count(self, request: Request, now: float) -> None:
        address = _address(request)
        with self._lock:
            self._rested_at[address] = max(now, self._rested_at.pop(address, now)) + self._seconds
            if len(self._rested_at) > _MOST_ADDRESSES:
                del self._rested_at[next(iter(self._rested_at))]


def new_workers() -> Limiter:
    return Limiter(burst=50, seconds=60, what="new workers")


def wrong_keys() -> Limiter:
    return Limiter(burst=20, seconds=30, what="wrong keys or links")


def _address(request: Request) -> str:
    """One household has a whole /64 of IPv6 addresses, so that counts as one."""
    host = request.client.host if request.client else ""
    try:
        address = ipaddress.IPv6Address(host)
    except ValueError:
        return host
    return str(address.ipv4_mapped or address.exploded[:19])
