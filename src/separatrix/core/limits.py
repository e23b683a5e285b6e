"""Limits far above real use. Input beyond one is refused before memory is allocated for it."""

MAX_COLUMNS = 100_000_000
MAX_CLASSES = 10_000
# Columns times classes: 8 GB of weights.
MAX_WEIGHTS = 1_000_000_000
# Sums of squares of such values, times C and the row weights, still fit in float64.
MAX_MAGNITUDE = 1e100
