"""The docs' examples run, their links resolve, and the API reference follows the docstrings."""

import doctest
import os
import re
import runpy
import shutil
import subprocess
import sys
from collections import Counter
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
DOCS = sorted((ROOT / "docs").glob("*.md"))
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
RUNNABLE = {"python", "pycon", "sh"}
SERVES_OR_INSTALLS = re.compile(r"\b(qedash serve|panel serve|pip install|jupyter lab)\b")

api = SimpleNamespace(**runpy.run_path(str(ROOT / "docs" / "generate_api.py")))
PUBLIC = api.public_names() | api.public_members()


@cache
def tokens(page):
    if page.suffix == ".ipynb":
        cells = nbformat.read(page, as_version=4).cells
        text = "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    else:
        text = page.read_text(encoding="utf-8")
    return MarkdownIt().enable("table").parse(text)


def fences(page):
    return [token for token in tokens(page) if token.type == "fence"]


def examples(page):
    return [fence for fence in fences(page) if fence.info in RUNNABLE]


def links(page):
    inline = [child for token in tokens(page) for child in token.children or ()]
    return [link for child in inline if (link := child.attrGet("href") or child.attrGet("src"))]


def anchors(page):
    """As GitHub makes them from the headings."""
    seen, found = Counter(), set()
    for opening, heading in zip(tokens(page), tokens(page)[1:], strict=False):
        if opening.type == "heading_open":
            title = "".join(child.content for child in heading.children)
            slug = re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")
            found.add(f"{slug}-{seen[slug]}" if seen[slug] else slug)
            seen[slug] += 1
    return found


def resolves(link, page):
    url = urlsplit(link)
    target = page.parent / unquote(url.path) if url.path else page
    return target.exists() and (not url.fragment or unquote(url.fragment) in anchors(target))


def run_shell(block):
    commands = block.replace("\\\n", " ").splitlines()
    script = "\n".join(command for command in commands if not SERVES_OR_INSTALLS.search(command))
    done = subprocess.run(["bash", "-euo", "pipefail", "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, f"{script}\n{done.stderr}"
    for output in re.findall(r"--out +(\S+)", script):
        assert Path(output).stat().st_size


def run_doctest(block, page, line):
    names = {name.rpartition(".")[2]: value for name, value in api.public_names().items()}
    test = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), line)
    result = doctest.DocTestRunner(verbose=False).run(test)
    assert result.attempted
    assert not result.failed


@pytest.fixture
def scratch_folder(tmp_path, tmp_path_factory, monkeypatch):
    shutil.copytree(ROOT / "assets", tmp_path / "assets")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    if os.environ.get("PYTHONDONTWRITEBYTECODE"):  # or each command might compile pandas and the rest anew
        monkeypatch.delenv("PYTHONDONTWRITEBYTECODE")
        monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(tmp_path_factory.getbasetemp() / "bytecode"))


@pytest.mark.usefixtures("scratch_folder")
@pytest.mark.parametrize("page", [page for page in (README, *DOCS) if examples(page)], ids=lambda p: p.name)
def test_the_examples_run(page):
    namespace = {"__name__": "example"}
    for example in examples(page):
        line = example.map[0] + 1
        match example.info:
            case "sh":
                run_shell(example.content)
            case "pycon":
                run_doctest(example.content, page, line)
            case "python":  # padded, so that a traceback gives the line in the page
                exec(compile("\n" * line + example.content, page, "exec"), namespace)


@pytest.mark.parametrize("page", [README, *DOCS], ids=lambda page: page.name)
def test_a_block_is_either_run_or_marked_as_text(page):
    assert {fence.info for fence in fences(page)} <= {*RUNNABLE, "text"}


@pytest.mark.parametrize("page", [README, ROOT / "CHANGELOG.md", *DOCS, *NOTEBOOKS], ids=lambda p: p.name)
def test_relative_links_and_anchors_resolve(page):
    assert not [link for link in links(page) if not urlsplit(link).scheme and not resolves(link, page)]


def test_a_broken_link_is_noticed():
    assert resolves("docs/data.md#public-sets", README)
    assert not resolves("docs/data.md#private-sets", README)
    assert not resolves("docs/absent.md", README)


def test_the_readme_lists_every_page():
    table = README.read_text(encoding="utf-8").partition("## Documentation")[2]
    listed = {ROOT / link for link in re.findall(r"\]\(([^)#]+)\)", table)}
    assert listed >= {*DOCS, ROOT / "CHANGELOG.md"}


def test_the_api_reference_is_up_to_date():
    assert api.OUTPUT.read_text(encoding="utf-8") == api.reference(), "run python docs/generate_api.py"


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_has_a_docstring_that_mentions_its_parameters(name):
    text, signature = api.docstring(PUBLIC[name]), api.signature(PUBLIC[name])
    assert text, f"{name} has no docstring"
    missing = set(signature.parameters if signature else ()) - {"progress", *re.findall(r"\w+", text)}
    assert not missing, f"{name} does not mention {', '.join(sorted(missing))}"
