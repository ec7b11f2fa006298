"""XML without entities or network access, and the text of a segment without its inline tags."""

from pathlib import PureWindowsPath
from typing import TYPE_CHECKING

from qedash.corpus.files import File
from qedash.corpus.messages import quoted
from qedash.errors import QedashError

if TYPE_CHECKING:
    from lxml import etree

type Element = etree._Element

_PAIRED_CODES = ("bpt", "ept", "it", "ut")  # these hold the original's markup, not text
_PLACEHOLDERS = ("ph", "x", "cp")  # often a line break or tab, so they part words


def parse(file: File) -> Element:
    from lxml import etree  # slow to import, and tables do not need it

    # huge_tree: Trados embeds the whole original document in one text node.
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, huge_tree=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(file.read(), parser)
    except etree.XMLSyntaxError as error:
        cause = error.msg.split(", line")[0].strip().rstrip(".")
        raise QedashError(
            f"{file.name}, line {error.lineno}: this is not valid XML ({quoted(cause)})."
        ) from None
    declared = root.getroottree().docinfo.internalDTD
    if (declared is not None and declared.entities()) or next(root.iter(etree.Entity), None) is not None:
        raise QedashError(
            f"{file.name} uses XML entities, which are unsafe to expand, so export it without them."
        )
    return root


def name_of(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def attributes(element: Element | None) -> dict[str, str]:
    """By local name, since tools and versions differ in their namespaces."""
    return {} if element is None else {name.rpartition("}")[2]: value for name, value in element.items()}


def document_name(file: Element) -> str:
    """Without the folders of the machine that exported it."""
    return PureWindowsPath(file.get("original", "")).name


def text_of(element: Element | None, *, before_changes: bool = False) -> str:
    """The words, with tracked changes accepted or, for `before_changes`, rejected."""
    if element is None:
        return ""
    if len(element) == 0:
        return " ".join((element.text or "").split())
    from lxml import etree

    pieces, hidden = [], "added" if before_changes else "deleted"
    walk = etree.iterwalk(element, events=("start", "end"))
    for event, node in walk:
        if event == "end":
            pieces.append("" if node is element else node.tail or "")
        elif name_of(node) in (*_PAIRED_CODES, *_PLACEHOLDERS) or tracked_change(node) == hidden:
            pieces.append(" " if name_of(node) in _PLACEHOLDERS else "")
            walk.skip_subtree()
        else:
            pieces.append(node.text or "")
    return " ".join("".join(pieces).split())


def tracked_change(node: Element) -> str | None:
    """Whether Trados or memoQ marks this text as "added" or "deleted"."""
    marks = attributes(node)
    kinds = {"x-sdl-added": "added", "x-sdl-deleted": "deleted", "ins": "added", "del": "deleted"}
    return kinds.get(marks.get("tctype") or marks.get("mtype", ""))
