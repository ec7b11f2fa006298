"""Phrases for notes and errors about the user's files."""

from collections.abc import Iterable

from qedash.errors import QedashError


def quoted(name: object) -> str:
    """Mark text from the user's files. Any of it may name a person, and is hidden by these marks."""
    return "“" + " ".join(str(name).replace("“", '"').replace("”", '"').split()) + "”"


def listed(names: Iterable[object], most: int = 5) -> str:
    return joined(map(quoted, names), most)


def joined(phrases: Iterable[str], most: int = 5) -> str:
    items = list(phrases)
    if len(items) > most:
        items[most - 1 :] = [f"{len(items) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]])) or "none"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def bad_row(origin: str, row: object, cause: str) -> QedashError:
    return QedashError(f"{origin}, row {row}: {cause}.")
