"""Imports follow the data, one way."""

import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "qedash"
SHARED = {"errors", "hashing", "limits", "progress", "storage", "threads"}
ORDER = [
    "corpus",
    "phrases",
    "features",
    "gp",
    "stats",
    "cache",
    "effort",
    "study",
    "plots",
    "exhibits",
    "report",
    "app",
    "cli",
]
NEVER = {
    "corpus": {"panel", "bokeh"},
    "gp": {"corpus", "features", "phrases", "pandas"},
    "stats": {*SHARED, *ORDER} - {"stats"},
    "cache": set(ORDER) - {"cache"},
    "effort": {"cache", "panel", "bokeh"},
    "study": {"panel", "bokeh", "holoviews"},
    "plots": {"panel", "param"},
    "exhibits": {"panel", "param", "scipy", "statistics"},
}


def imported_by(part):
    """Parts of qedash, and other libraries."""
    for file in [*(PACKAGE / part).rglob("*.py"), *PACKAGE.glob(f"{part}.py")]:
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                for alias in node.names:
                    name = f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
                    yield name.removeprefix("qedash.").partition(".")[0]


@pytest.mark.parametrize("part", ORDER)
def test_a_part_knows_nothing_that_comes_after_it(part):
    imported = set(imported_by(part))
    assert imported
    assert not imported & {*ORDER[ORDER.index(part) + 1 :], *NEVER.get(part, ())}
