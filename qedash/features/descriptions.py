"""Each feature in plain words."""

DESCRIPTIVE = {
    "log_length": "Length of the segment",
    "length_ratio": "Length of the MT against the source",
    "source_word_length": "Length of the source words",
    "seen_words": "Source words seen before",
    "source_fluency": "How familiar the source wording is",
    "mt_fluency": "How much the MT reads like past post-edits",
    "edit_rate": "How often this MT wording was edited before",
    "typicality": "Wording more usual in post-edits than in MT",
    "source_difficulty": "Past effort on the same source wording",
    "mt_adequacy": "MT words that the source accounts for",
    "source_coverage": "Source words that the MT accounts for",
    "neighbour_similarity": "Likeness to the closest earlier segment",
    "neighbour_effort": "Effort on the closest earlier segments",
    "untranslated": "Words left untranslated",
    "number_mismatch": "Numbers that differ from the source",
    "punctuation_mismatch": "Punctuation that differs from the source",
    "tag_mismatch": "Tags that differ from the source",
    "system_agreement": "Agreement with other MT systems",
    "meaning_precision": "MT words whose meaning is in the source",
    "meaning_recall": "Source words whose meaning is in the MT",
    "meaning_overall": "Likeness of source and MT in meaning",
}
"""The evidence that the history and encoder sets pass on beside the networks' estimates."""

_DESCRIPTIONS = DESCRIPTIVE | {
    "source_length": "Words in the source",
    "mt_length": "Words in the MT",
    "source_log_probability": "How probable the whole source is",
    "mt_log_probability": "How probable the whole MT is",
    "mt_repetition": "Repeated words in the MT",
    "likely_translations": "Likely translations per source word",
    "translations_by_rarity": "Possible translations of rare source words",
    "rare_unigrams": "Rare source words",
    "frequent_unigrams": "Frequent source words",
    "rare_bigrams": "Rare source word pairs",
    "frequent_bigrams": "Frequent source word pairs",
    "rare_trigrams": "Rare three-word source phrases",
    "frequent_trigrams": "Frequent three-word source phrases",
    "source_punctuation": "Punctuation in the source",
    "mt_punctuation": "Punctuation in the MT",
    "memory_match": "Suggested by the translation memory",
    "exact_match": "An exact match in the memory",
    "match_shortfall": "How far a memory match is from exact",
    "expected_effort": "Effort expected from all the evidence on each word",
    "word_risk": "Share of MT words likely to be edited",
    "phrase_risk": "Share of MT word pairs likely to be broken up",
    "highest_word_risk": "Risk of the most doubtful MT word",
}


def describe_feature(name: str) -> str:
    """Say in a short phrase what a feature measures.

    Parameters
    ----------
    name : str
        One of `Features.names`.

    Returns
    -------
    str
        Plain words, which may hold the user's own name for a column or system.
    """
    if name in _DESCRIPTIONS:
        return _DESCRIPTIONS[name]
    kind, _, own_name = name.partition("_")
    return {"system": f"Translated by {own_name}", "feature": f"Your feature {own_name}"}.get(kind, name)
