"""The names of the feature sets and of the columns that they read, importable without NumPy."""

FEATURE_SETS = ("history", "quest17", "encoder", "given")

VISIBLE = ("source", "mt", "source_tokens", "mt_tokens", "system")
"""Known before post-editing."""

MATCHES = ("origin", "match")
"""Known beforehand too: whether the suggestion came from a memory, and how well it matched."""

ANSWERS = ("post_edit_tokens", "edits")
"""Read from training rows alone."""
