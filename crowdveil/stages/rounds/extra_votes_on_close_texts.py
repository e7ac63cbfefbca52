"""`crowd.max_votes`: ask for more votes where the workers disagree."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from corpus.label_syntax import Choices
from crowdveil.store.database import Store
from crowdveil.store.row_types import Release, StoredItem

EXTRA_VOTES = 2


def contested(
    store: Store, release: Release, choices: Choices, max_votes: int | None
) -> tuple[list[StoredItem], int]:
    """Items whose result is within a vote, and how many more votes to ask."""
    if max_votes is None:
        return [], 0
    ballots = defaultdict(list)
    for vote in store.votes.all():
        if vote.label is not None:
            ballots[vote.item].append(vote.label)
    close = {item for item, votes in ballots.items() if is_close(votes, choices)}
    room = {
        item: max_votes - wanted
        for item, wanted in store.votes.wanted().items()
        if wanted < max_votes and item in close
    }
    items = [item for item in store.items.current(release) if item.id in room]
    return items, min([EXTRA_VOTES, *(room[item.id] for item in items)])


def is_close(votes: Sequence[str], choices: Choices) -> bool:
    """Whether one vote at most parts the two leading labels, or some label's ticks and blanks."""
    counts = Counter(label for vote in votes for label in choices.split(vote)).most_common()
    if choices.multiple:
        return any(n < len(votes) and abs(2 * n - len(votes)) <= 1 for _, n in counts)
    return len(counts) > 1 and counts[0][1] - counts[1][1] <= 1
