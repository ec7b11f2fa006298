"""Sizes beyond which qedash refuses input, well above what real teams bring."""

MAX_UPLOAD_BYTES = 1 << 30
MAX_UNPACKED_BYTES = 4 << 30
MAX_SEGMENT_WORDS = 10_000
MAX_EDITORS = 1_000
MAX_INDUCING = 2_000
MAX_RANK = 20
MAX_SEED = 2**31 - 1
