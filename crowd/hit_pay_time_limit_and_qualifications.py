"""What workers are offered on a crowdveil market or on MTurk, and who may work."""

from dataclasses import dataclass
from decimal import ROUND_CEILING, Decimal
from typing import Any

from corpus.errors import check_floors

CENT = Decimal("0.01")
DAY = 86_400
APPROVAL_RATE = "000000000000000000L0"
HITS_APPROVED = "00000000000000000040"
LOCALE = "00000000000000000071"


@dataclass(frozen=True, kw_only=True)
class Terms:
    """Money is in dollars, and `wage` is for an hour. Only MTurk can check the last three."""

    wage: float = 15.0
    seconds_per_text: float = 10.0
    texts_per_hit: int = 10
    max_spend: float | None = None
    lifetime_days: float = 7.0
    countries: tuple[str, ...] = ()
    min_approval_rate: int = 95
    min_approved_hits: int = 100

    def __post_init__(self) -> None:
        check_floors(self, wage=0, seconds_per_text=0, texts_per_hit=1, max_spend=0)

    def reward(self, texts: int) -> Decimal:
        """Rounded up, so that nobody earns less than the wage."""
        exact = Decimal(str(self.wage)) * Decimal(str(self.seconds_per_text)) * texts / 3600
        return exact.quantize(CENT, ROUND_CEILING)

    def seconds_allowed(self, texts: int) -> int:
        """Time for a slow reader to finish, after which the work goes to someone else."""
        return max(600, round(5 * self.seconds_per_text * texts))

    @property
    def lifetime(self) -> int:
        return round(self.lifetime_days * DAY)

    def qualifications(self) -> list[dict[str, Any]]:
        minimums = {APPROVAL_RATE: self.min_approval_rate, HITS_APPROVED: self.min_approved_hits}
        required = [
            requirement(qualification, "GreaterThanOrEqualTo", IntegerValues=[minimum])
            for qualification, minimum in minimums.items()
            if minimum
        ]
        if self.countries:
            countries = [{"Country": country} for country in self.countries]
            required.append(requirement(LOCALE, "In", LocaleValues=countries))
        return required


def requirement(qualification: str, comparator: str, **values: Any) -> dict[str, Any]:
    return {
        "QualificationTypeId": qualification,
        "Comparator": comparator,
        # MTurk's default would let the unqualified read the texts in a preview.
        "ActionsGuarded": "DiscoverPreviewAndAccept",
        **values,
    }
