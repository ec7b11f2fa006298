"""Which reader an XML file needs, going by its content."""

from qedash.corpus.cat import memoq, pet, phrase, qualitivity, tmx, trados, xliff
from qedash.corpus.cat.bilingual import Export
from qedash.corpus.cat.markup import name_of, parse
from qedash.corpus.files import File


def read_xml(file: File) -> Export | None:
    """None for XML of any other kind."""
    root = parse(file)
    if name_of(root) == "xliff":
        unit = next(root.iter("{*}trans-unit"), root)
        spaces = {space for element in (root, unit, *unit) for space in element.nsmap.values()}
        tool = next((tool for tool in (phrase, memoq, trados) if tool.NAMESPACE in spaces), None)
        if root.get("version", "").startswith("2"):
            return Export(file.name, list(xliff.read_version_2(root)), xliff.ADVICE)
        if tool is None:
            return Export(file.name, list(xliff.read_version_1(root)), xliff.ADVICE)
    else:
        tool = {"tmx": tmx, "job": pet, "QualitivityProfessional": qualitivity}.get(name_of(root))
    simulated = root.find("{*}file[@category='simulated']") is not None
    return Export(file.name, list(tool.read(root)), tool.ADVICE, simulated) if tool else None
