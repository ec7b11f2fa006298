"""The selection in the address bar, so that a link or a reload restores it.

Anyone can write a link, and browsers keep them. So a link names no path, starts no download, and
gives editors as numbers that hold for one corpus only.
"""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial

import param

from qedash.app.choices import Choices
from qedash.app.sources import SIMULATED_SIZES, Source
from qedash.app.state import State
from qedash.corpus import PUBLIC_SETS, Corpus, is_downloaded

_EXPERT = ("baselines", "hold_out", "features", "engine", "rank", "seed")
_SETTINGS = ("label", "languages", "models", "inducing", *_EXPERT)


def query_of(state: State) -> dict[str, str]:
    """Whatever differs from a fresh start."""
    choices, source = state.choices, state.source
    query = {
        "data": source.kind if source.kind != _first_source(state).kind else "",
        "rows": str(source.rows) if source.rows != Source.rows else "",
        "pseudonyms": "on" if state.pseudonyms else "",
    }
    if state.corpus is not None:
        for name in _SETTINGS:
            value = getattr(choices, name)
            if value != (choices.options.usual_label if name == "label" else Choices.param[name].default):
                query[name] = ",".join(value) if isinstance(value, list) else str(value)
        if choices.editors:
            query["editors"] = ",".join(str(choices.options.editors.index(name)) for name in choices.editors)
            query["of"] = _mark(state.corpus)
    return {name: value for name, value in query.items() if value}


def restore(state: State, query: Mapping[str, str]) -> str:
    """Open what `query` describes. Return a remark if its data cannot be opened unasked."""
    state.pseudonyms = query.get("pseudonyms") == "on"
    kind, source, remark = query.get("data"), _first_source(state), ""
    if kind in PUBLIC_SETS and is_downloaded(kind):
        source = Source(kind, (kind,))
    elif kind in PUBLIC_SETS:
        remark = f"This link is for the public set {kind}. Choose it under Data to download it."
    elif kind == "upload":
        remark = "This link is for uploaded files, which last only as long as their tab. Upload them again."
    elif kind == "simulated" or source.kind == "simulated":
        sizes = {str(rows): rows for rows in SIMULATED_SIZES}
        source = Source("simulated", rows=sizes.get(query.get("rows", ""), Source.rows))
    state.open(source, None if remark else partial(_choose, state, query))
    return remark


def _choose(state: State, query: Mapping[str, str]) -> None:
    choices = state.choices
    for name in _SETTINGS:
        if name in query:
            with suppress(ValueError):  # a value that is not on offer keeps its default
                setattr(choices, name, _parse(choices.param[name], query[name]))
    if state.corpus is not None and query.get("of") == _mark(state.corpus):
        numbers = query.get("editors", "").split(",")
        editors = [name for number, name in enumerate(choices.options.editors) if str(number) in numbers]
        choices.editors = [name for name in editors if name in choices.param.editors.objects]
    if choices.features != "encoder":  # its model may have to be downloaded, so it waits for Train
        state.train()


def _parse(parameter: param.Parameter, text: str) -> object:
    if isinstance(parameter, param.Integer):
        return int(text)
    offered = {str(value): value for value in parameter.objects}
    names = text.split(",") if isinstance(parameter, param.ListSelector) else [text]
    if not offered.keys() >= set(names):
        raise ValueError(text)
    return names if isinstance(parameter, param.ListSelector) else offered[text]


def _first_source(state: State) -> Source:
    return Source("given", state.given) if state.given else Source("simulated")


def _mark(corpus: Corpus) -> str:
    return corpus.fingerprint[:8]
