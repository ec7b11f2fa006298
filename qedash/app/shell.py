"""The frame around the pages: header, sidebar, tabs, banners and signature."""

import asyncio
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlencode

import panel as pn
import param

from qedash.app import url_state
from qedash.app.access import on_log_out
from qedash.app.banners import Banners
from qedash.app.choices import Choices
from qedash.app.components.card import Card, FigureCard, TableCard
from qedash.app.components.chooser import Chooser
from qedash.app.components.download import Download
from qedash.app.components.frame import Frame
from qedash.app.components.notice import Notice
from qedash.app.components.upload import Upload
from qedash.app.memory import release_memory
from qedash.app.pages import FIRST_PAGE, PAGES, page_class
from qedash.app.picker import DataPicker
from qedash.app.sidebar import Sidebar
from qedash.app.sources import study_of
from qedash.app.state import State
from qedash.app.widgets import stack
from qedash.study import Selection

if TYPE_CHECKING:
    from qedash.app.page import Page

_AFTER_COLLECTION = 10  # seconds; Panel collects a closed tab's garbage after 5
_TEMPLATE = Path(__file__).with_name("frame.html").read_text(encoding="utf-8")
_LOGO = Path(__file__).with_name("logo.svg").read_text(encoding="utf-8")


class Shell:
    """Pages are made when first opened and then only hidden, so that coming back costs nothing.

    Each is a root of its own, because Bokeh lays out a whole root again when any part of it changes.
    """

    def __init__(self, state: State, query: Mapping[str, str]) -> None:
        self._state = state
        view = query["view"] if query.get("view") in PAGES else FIRST_PAGE
        self._frame = Frame(views=list(PAGES.items()), view=view, query=urlencode(query))
        self._pages: dict[str, Page] = {}
        self._picker = DataPicker(state)
        self._banners = Banners(state, self._picker)
        self._parts = {
            "frame": self._frame,
            "sidebar": Sidebar(state, self._picker),
            "banners": self._banners,
        }
        self._slots = {name: stack() for name in (*self._parts, *PAGES)}
        self._slots["specimens"] = stack(*_specimens(state))
        self._ready = False
        self.template = pn.Template(_TEMPLATE, items=self._slots)
        icon = f"data:image/svg+xml,{quote(_LOGO)}"
        for name, value in {
            "views": list(PAGES),
            "logo": _LOGO,
            "app_favicon": icon,
            "log_out": _log_out_address(),
        }.items():
            self.template.add_variable(name, value)

        self._frame.param.watch(self._show_page, "view")
        state.param.watch(self._show_page, ["corpus", "study"])
        state.param.watch(self._describe, ["source", "corpus", "study", "stale"])
        state.choices.param.watch(self._write_link, list(state.choices.param))
        pn.state.onload(self._on_ready)
        pn.state.on_session_destroyed(self._on_destroyed)
        on_log_out(partial(state.jobs.soon, self._end))
        self._banners.first_page = view == FIRST_PAGE
        self._banners.remark(url_state.restore(state, query))

    def _show_page(self, *events: param.parameterized.Event) -> None:
        state, view = self._state, self._frame.view
        renewed = any(event.name != "view" for event in events)
        with pn.io.hold():
            if view not in self._pages and state.corpus is not None:
                self._pages[view] = page_class(view)(jobs=state.jobs, shown=False)
            for name, page in self._pages.items():
                study = state.study
                if name == "data" and study is None and state.corpus is not None:
                    study = study_of(state.corpus, Selection())  # even data that is too small to train on
                page.shown = False
                if renewed or page.study is not study:
                    page.study = study
                page.shown = name == view
            self._banners.first_page = view == FIRST_PAGE
            self._fill_slots()

    def _on_ready(self) -> None:
        self._ready = True
        with pn.io.hold(freeze=True):
            self._slots["specimens"].clear()
            self._fill_slots()

    def _fill_slots(self) -> None:
        """Work starts at once, but is shown only to a browser that is ready: Panel drops earlier changes."""
        for name, part in (self._parts | self._pages).items():
            if self._ready and not len(self._slots[name]):
                self._slots[name].append(part)
        self._write_link()

    def _describe(self, *_: param.parameterized.Event) -> None:
        state, corpus = self._state, self._state.corpus
        self._frame.param.update(
            corpus="" if corpus is None else f"{corpus.name} · {len(corpus.table):,} rows",
            simulated=state.source.kind == "simulated" if corpus is None else corpus.simulated,
            stale=state.stale,
            signature="" if state.study is None else state.study.signature,
        )

    def _write_link(self, *_: param.parameterized.Event) -> None:
        if self._state.corpus is not None:  # until then, the old link must survive
            view = self._frame.view
            query = ({} if view == FIRST_PAGE else {"view": view}) | url_state.query_of(self._state)
            self._frame.query = urlencode(query, safe=",")

    def _on_destroyed(self, session: object) -> None:
        loop = asyncio.get_running_loop()
        loop.call_soon(self._close)  # by then Panel has let go of the document
        loop.call_later(_AFTER_COLLECTION, release_memory)

    def _end(self) -> None:
        """After a log-out, the browser gets the login page, and one that stays has nothing left to ask."""
        self._frame.ended = True
        self._close()
        for name, slot in self._slots.items():
            if name != "frame":
                slot.clear()
        self._parts, self._pages = {}, {}

    def _close(self) -> None:
        self._state.close()
        self._picker.close()
        for page in self._pages.values():
            page.study = None


def _log_out_address() -> str | None:
    document: Any = pn.state.curdoc
    return document.session_context.logout_url if pn.state.user not in (None, "guest") else None


def _specimens(state: State) -> list[pn.viewable.Viewable]:
    """One of each component, so that the browser has compiled them all before it is ready.

    While it waits for a component to compile, Bokeh misses other changes to the same column.
    """
    download = Download("", bytes, state.jobs)
    return [Card(), FigureCard(), TableCard(), Notice(), Upload(), download, Chooser(Choices().param.models)]
