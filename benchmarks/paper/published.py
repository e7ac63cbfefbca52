"""The paper's own figures, for ATIS, SNIPS and TripAdvisor in that order."""

CORPORA = {"atis": "ATIS", "snips": "SNIPS", "tripadvisor": "TripAdvisor"}


def _by_corpus(*figures: float | None) -> dict[str, float | None]:
    return dict(zip(CORPORA, figures, strict=True))


PIPELINES = {  # Table 3
    "PII+DP": _by_corpus(0.377, 0.828, 0.588),
    "DP-only": _by_corpus(0.549, 0.935, 0.698),
    "PII-only": _by_corpus(0.949, 0.991, 0.932),
}
THREE_VOTES = {  # Tables 4 and 5
    3_333: _by_corpus(0.229, 0.519, 0.426),
    10_000: _by_corpus(0.517, 0.920, 0.687),
}
METHODS = {  # Table 6; Table 5 repeats mace_mv
    "mv": _by_corpus(0.050, 0.297, 0.260),
    "t0": _by_corpus(0.448, 0.799, 0.638),
    "t1": _by_corpus(0.368, 0.730, 0.581),
    "t2": _by_corpus(0.322, 0.648, 0.503),
    "mv_mv": _by_corpus(0.078, 0.313, 0.269),
    "mace_mv": _by_corpus(0.180, 0.519, 0.350),
    "mace_t0": _by_corpus(0.431, 0.777, 0.604),
}
TARGET_SHARES = {  # Table 7, in per cent
    "gold": _by_corpus(29.41, 50.00, 50.00),
    "DP-only": _by_corpus(13.10, 42.64, 36.86),
}
INDICATOR_COUNTS = {  # Table 8
    ("original", "target"): _by_corpus(232, 520, 5),
    ("original", "rest"): _by_corpus(21, 2, 142),
    ("DP-only", "target"): _by_corpus(104, 596, 48),
    ("DP-only", "rest"): _by_corpus(24, 6, 118),
}
INDICATORS = {  # Table 9
    "atis": ("airfare", "cheapest", "cost", "fare", "fares", "how much", "price"),
    "snips": ("add", "playlist"),
}
WORDS_CHANGED = {  # the cells of Figure 6 that the paper's text gives: PII-only, in per cent
    "0": _by_corpus(5.6, 48.1, 36.3),
    "1": _by_corpus(14.0, None, None),
    "7–11": _by_corpus(2.9, None, None),
}
