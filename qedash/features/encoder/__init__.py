"""Word vectors from a frozen multilingual encoder. A change to any file here discards the cached ones."""
