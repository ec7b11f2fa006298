"""What is counted in past work: n-grams, a lexicon, edits, labels and similar sources."""
