"""How much data a claim takes. Rows that share a source text count once."""

FEWEST_TO_TRAIN = 5  # rows
FEWEST_TO_SCORE = 10  # for a correlation, a ranking score or any interval
FEWEST_TO_CHOOSE = 20  # among thresholds, MT systems or amounts of training data
FEWEST_TO_COMPARE = 30  # for anything about one editor, or about two
FEWEST_TO_QUOTE = 40  # for figures that a manager may repeat

TOO_FEW = "too few segments"
