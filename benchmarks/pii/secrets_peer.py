"""Our rules for secrets beside detect-secrets', each on the other's ground.

    python -m benchmarks.pii.secrets_peer [DATA]

Needs detect-secrets and rstr. Keys are drawn from detect-secrets' own patterns and put in a
sentence with no label. Passwords are those of DATA/cases/pii_reported.jsonl.
"""

import json
import random
from collections import Counter

from benchmarks.pii.sets import parser
from pii import Redactor

KEYS = """AWSKeyDetector DiscordBotTokenDetector GitHubTokenDetector GitLabTokenDetector
    MailchimpDetector OpenAIDetector PypiTokenDetector SendGridDetector SquareOAuthDetector
    StripeDetector TelegramBotTokenDetector TwilioKeyDetector"""
PASSWORDS = ("passphrase", "command_credentials", "password_apart")
DRAWS = 100


def main() -> None:
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
    from detect_secrets.core.scan import scan_line
    from detect_secrets.settings import default_settings
    from rstr.xeger import Xeger

    data, redactor = parser(__doc__).parse_args().data, Redactor("fast")
    draw = Xeger(random.Random(0)).xeger
    whole: Counter[bool] = Counter()
    for plugin in get_mapping_from_secret_type_to_class().values():
        for pattern in plugin().denylist if plugin.__name__ in KEYS.split() else ():
            if pattern.pattern.startswith("aws"):  # it needs a label
                continue
            # Square's class has a backslash by mistake.
            keys = (draw(pattern.pattern.replace("\\\\", "")) for _ in range(DRAWS))
            masked = [is_masked(redactor, key) for key in keys]
            whole.update(masked)
            if not all(masked):
                print(f"{plugin.secret_type}: {sum(masked)} of {DRAWS}")
    print(f"We mask {whole[True]:,} of {whole.total():,} keys of detect-secrets' patterns whole.")

    lines = (data / "cases" / "pii_reported.jsonl").read_bytes().splitlines()
    cases = [case for case in map(json.loads, lines) if case["kind"] in PASSWORDS]
    ours = theirs = 0
    for case in cases:
        [result] = redactor.redact([case["text"]])
        ours += not any(part in result.text for part in case["go"])
        with default_settings() as settings:
            # On a single line, these report every word whatever its entropy.
            settings.disable_plugins("Base64HighEntropyString", "HexHighEntropyString")
            found = " ".join(secret.secret_value or "" for secret in scan_line(case["text"]))
        theirs += all(part in found for part in case["go"])
    print(f"Of {len(cases)} texts with passwords, we clear {ours} and detect-secrets {theirs}.")


def is_masked(redactor: Redactor, key: str) -> bool:
    before = "It fails with "
    [result] = redactor.redact([f"{before}{key} again."])
    masked = {i - len(before) for span in result.spans for i in range(span.start, span.end)}
    return all(i in masked for i, character in enumerate(key) if character.isalnum())


if __name__ == "__main__":
    main()
