"""What Amazon charges on top of a worker's reward."""

from decimal import ROUND_HALF_UP, Decimal

from crowd.hit_pay_time_limit_and_qualifications import CENT


def fee_rate(assignments: int) -> Decimal:
    return Decimal("0.4" if assignments >= 10 else "0.2")


def fee(reward: Decimal, assignments: int) -> Decimal:
    """MTurk's fee on one assignment of a HIT that has `assignments` of them."""
    return max(CENT, (reward * fee_rate(assignments)).quantize(CENT, ROUND_HALF_UP))
