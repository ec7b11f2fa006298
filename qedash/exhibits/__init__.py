"""A title, a figure or table and its sentences, built once for the dashboard, the report and notebooks.

Each module's functions take a study and yield exhibits. They put verdicts into words, and compute none.
"""

from qedash.exhibits.kinds import Exhibit, Figure, Note, Table, Text

__all__ = ["Exhibit", "Figure", "Note", "Table", "Text"]
