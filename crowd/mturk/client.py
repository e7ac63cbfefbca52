"""A boto3 client for one endpoint, with failures turned into messages that quote no text."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from corpus.errors import CrowdveilError, InputError, Unreachable
from corpus.loopback import is_loopback
from crowd.mturk.request_limits import EXTRAS, check_request, service_model

SANDBOX = "https://mturk-requester-sandbox.us-east-1.amazonaws.com"
PRODUCTION = "https://mturk-requester.us-east-1.amazonaws.com"
MARKET_PORT = 8765
MARKET_KEY_ID = "crowdveil"
MARKET_KEY_VARIABLE = "CROWDVEIL_MARKET_KEY"
SET_ASIDE = "Blocked, with votes set aside"
"""The reason that the market gives for such a block."""
_AWS_DOMAINS = (".amazonaws.com", ".amazonaws.com.cn", ".api.aws")
_NOT_SIGNED = ("InvalidSignatureException", "UnrecognizedClientException", "AccessDeniedException")


class Refused(CrowdveilError):
    """The service said no. `code` is the last part of its error code, in lower case."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


@dataclass(frozen=True)
class Service:
    """Where HITs go. Make one with `Service.mturk` or `Service.market`."""

    url: str
    is_market: bool = False
    key_file: Path | None = None

    @classmethod
    def mturk(cls, endpoint: str = "sandbox") -> Self:
        """`endpoint` is "sandbox", "production" or a URL. Credentials are boto3's usual ones."""
        return cls({"sandbox": SANDBOX, "production": PRODUCTION}.get(endpoint, endpoint))

    @classmethod
    def market(cls, url: str | None = None, *, key_file: Path | None = None) -> Self:
        """The key comes from $CROWDVEIL_MARKET_KEY, or else from `key_file`."""
        return cls(url or f"http://127.0.0.1:{MARKET_PORT}", is_market=True, key_file=key_file)

    def __post_init__(self) -> None:
        object.__setattr__(self, "url", self.url.rstrip("/"))
        try:
            parts = urlsplit(self.url)
            secure = parts.scheme == "https" or (parts.scheme == "http" and is_loopback(self._host))
            valid = secure and self._host and parts.port != 0 and parts.username is None
        except ValueError:
            valid = False
        if not valid:
            names = "" if self.is_market else '"sandbox", "production", '
            raise InputError(
                f"endpoint must be {names}an https:// URL, or an http:// URL on this machine."
            )

    @property
    def _host(self) -> str:
        return (urlsplit(self.url).hostname or "").rstrip(".")

    @property
    def is_production(self) -> bool:
        """Any address at AWS but the sandbox's is taken to spend real money."""
        at_aws = not self.is_market and self._host.endswith(_AWS_DOMAINS)
        return at_aws and self._host != urlsplit(SANDBOX).hostname

    def check_credentials(self) -> None:
        _ = self._client

    def call(self, operation: str, **request: Any) -> dict[str, Any]:
        check_request(operation, request)
        from botocore import exceptions, xform_name

        try:
            return getattr(self._client, xform_name(operation))(**request)
        except (exceptions.ConnectionError, exceptions.HTTPClientError) as error:
            raise self._unreachable(type(error).__name__) from None
        except exceptions.ClientError as error:
            raise self._failure(operation, error.response) from None

    def pages(self, operation: str, key: str, **request: Any) -> Iterator[dict[str, Any]]:
        """Every entry under `key`, following NextToken; the last page may carry one too."""
        tokens = set()
        while True:
            page = self.call(operation, MaxResults=100, **request)
            yield from page.get(key, [])
            token = page.get("NextToken")
            if not token or token in tokens:
                return
            tokens.add(token)
            request["NextToken"] = token

    def _unreachable(self, cause: str) -> Unreachable:
        hint = ""
        if self.is_market:
            hint = " Is `crowdveil market` running there?"
        elif self._host.endswith(_AWS_DOMAINS):
            hint = (
                " AWS announced that MTurk would close on 30 September 2026; "
                "see docs/how-to/collect-votes.md."
            )
        return Unreachable(f"{self.url} did not answer ({cause}). Run again to continue.{hint}")

    def _failure(self, operation: str, response: dict[str, Any]) -> CrowdveilError:
        # MTurk's messages can quote a whole question, so only its codes are passed on.
        error = response.get("Error", {})
        kind = error.get("Code", "")
        code = response.get("TurkErrorCode") or kind
        status = response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
        if status >= 500 or status == 429 or "Throttl" in kind:
            return self._unreachable(code)
        if kind in _NOT_SIGNED:
            remedy = "Check the credentials and this machine's clock."
            if self.is_market:
                remedy = "Check the key and both clocks, and that any proxy keeps the Host header."
            return InputError(f"{self.url} refused the signature. {remedy}")
        detail = f" {error.get('Message', '')}" if code.startswith("Crowdveil.") else ""
        message = f"{self.url} refused {operation}: {code}.{detail}"
        return Refused(message, code.rpartition(".")[2].lower())

    def _market_key(self) -> str:
        key = os.environ.get(MARKET_KEY_VARIABLE, "")
        if not key and self.key_file and self.key_file.is_file():
            key = self.key_file.read_text(encoding="utf-8-sig", errors="replace")
        if not key.strip():
            place = f" in {self.key_file} or" if self.key_file else ""
            raise InputError(
                f"The market's key is not{place} in ${MARKET_KEY_VARIABLE}. `crowdveil market` "
                "writes it to market/key when it first starts; name that file as crowd.key_file."
            )
        return key.strip()

    @cached_property
    def _client(self) -> Any:
        service_model()
        import boto3
        from botocore.config import Config

        config = Config(
            retries={"mode": "standard", "total_max_attempts": 3 if self.is_market else 10},
            connect_timeout=10,
            defaults_mode="legacy",  # "auto" would ask the instance metadata service
            use_fips_endpoint=False,
            use_dualstack_endpoint=False,
            proxies={} if is_loopback(self._host) else None,
        )
        # Without an explicit URL and region, boto3 picks production.
        return boto3.Session(botocore_session=self._session()).client(
            "mturk", endpoint_url=self.url, region_name="us-east-1", config=config
        )

    def _session(self) -> Any:
        from botocore.exceptions import BotoCoreError
        from botocore.session import Session

        if self.is_market:
            # The user's AWS profile has no bearing on a market, so it is not even read.
            nothing = (None, None, os.devnull, None)
            unset = {"profile": (None,) * 4, "config_file": nothing, "credentials_file": nothing}
            session = Session(session_vars=unset)
            session.get_component("data_loader").search_paths.append(EXTRAS)
            session.set_credentials(MARKET_KEY_ID, self._market_key())
            return session
        session = Session()
        try:
            # Money is spent only with credentials that the user named, never the machine's own.
            for provider in ("iam-role", "container-role"):
                session.get_component("credential_provider").remove(provider)
            if session.get_credentials() is not None:
                return session
        except BotoCoreError:
            pass
        raise InputError(
            "No usable AWS credentials. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or "
            "AWS_PROFILE. A dry run needs none."
        )
