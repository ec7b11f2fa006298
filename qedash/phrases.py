"""Names and numbers as they stand in sentences."""

import numpy as np

from qedash.corpus.names import UNKNOWN

_MOST_NAMES_IN_A_MESSAGE = 12


def listed(names: list[str]) -> str:
    """Names for a message, cut short where there are many."""
    more = len(names) - _MOST_NAMES_IN_A_MESSAGE
    return ", ".join(names[:_MOST_NAMES_IN_A_MESSAGE]) + (f" and {more:,} more" if more > 0 else "")


def rounded(value: float) -> str:
    """Three significant digits, and never an exponent."""
    if abs(value) >= 100:
        return f"{value:,.0f}"
    return np.format_float_positional(value + 0.0, 3, fractional=False, trim="-")


def with_name(template: str, name: str) -> str:
    """`template`, such as " in {}", around the name of an editor or language pair; "" if it has none."""
    return "" if name == UNKNOWN else template.format(name)


def sentence_case(text: str) -> str:
    return text[0].upper() + text[1:]
