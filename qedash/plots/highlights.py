"""Segments as HTML: escaped, in their own writing direction, with words marked.

Styles are inline, so the same markup serves the dashboard, the report and notebooks.
"""

from collections.abc import Iterable, Sequence
from html import escape

import regex

_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_LEFT_TO_RIGHT = regex.compile(r"\p{Bidi_Class=L}")
_UNSPACED = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\u3000-\u303f\u30fc\uff00-\uff65]"
)
_REMOVED = '<del style="background:#fbe3d4;color:#8f3d00;border-radius:3px">{}</del>'
_WRITTEN = '<ins style="background:#d6ebf8;color:#00507d;border-radius:3px;text-decoration:none">{}</ins>'
_MOVED = '<span title="moved" style="border-bottom:2px dotted #66727f">{}</span>'
_POST_EDIT_MARKS = {"K": "{}", "M": _MOVED, "S": _WRITTEN, "I": _WRITTEN}


def text_html(text: str, language: str = "") -> str:
    """Plain text. `language` is a tag such as `ja`; it selects the right forms of Han characters."""
    return _block(escape(text), text, language)


def risk_html(tokens: Sequence[str], risk: Iterable[float], language: str = "") -> str:
    """MT tokens, shaded by the probability that each will be edited."""
    marked = [
        f'<span title="{chance:.0%} likely to be edited" '
        f'style="background:rgba(230,159,0,{0.85 * chance**1.5:.2f});border-radius:3px">'
        f"{escape(token)}</span>"
        for token, chance in zip(tokens, risk, strict=True)
    ]
    return _sentence(tokens, marked, language)


def diff_html(mt: Sequence[tuple[str, str]], post_edit: Sequence[tuple[str, str]], language: str = "") -> str:
    """The two sides of a `word_diff` as tracked changes: the post-edit, with removed words put back in."""
    removed: list[list[str]] = [[]]  # before each kept word, and after the last
    for token, operation in mt:
        if operation == "K":
            removed.append([])
        elif operation != "M":
            removed[-1].append(token)
    gaps = iter(removed)
    words = [(token, _REMOVED) for token in next(gaps)]
    for token, operation in post_edit:
        words.append((token, _POST_EDIT_MARKS[operation]))
        if operation == "K":
            words += [(token, _REMOVED) for token in next(gaps)]
    marked = [mark.format(escape(token)) for token, mark in words]
    return _sentence([token for token, _ in words], marked, language)


def _sentence(tokens: Sequence[str], marked: Sequence[str], language: str) -> str:
    gaps = [
        "" if _UNSPACED.match(before[-1:]) and _UNSPACED.match(after) else " "
        for before, after in zip(tokens, [*tokens[1:], ""], strict=False)
    ]
    return _block("".join(map(str.__add__, marked, gaps, strict=True)).rstrip(), "".join(tokens), language)


def _block(html: str, text: str, language: str) -> str:
    # dir="auto" follows the first letter, which is wrong for Arabic that starts with a product name.
    leftward = len(_RIGHT_TO_LEFT.findall(text)) > len(_LEFT_TO_RIGHT.findall(text)) / 2
    return f'<div dir="{"rtl" if leftward else "ltr"}" lang="{escape(language)}">{html}</div>'
