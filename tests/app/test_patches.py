import subprocess
import sys

import holoviews as hv
import pandas as pd
from bokeh.core.properties import validate

from qedash.app.patches import keep_validation_on
from qedash.plots.theme import render

UNTOUCHED = """
import gc, importlib, pkgutil, sys, warnings
import holoviews.plotting.bokeh.plot as plot, panel as pn, panel.auth, threadpoolctl

def process():
    threads = {pool["filepath"]: pool["num_threads"] for pool in threadpoolctl.threadpool_info()}
    settings = pn.config.authorize_callback, pn.config.page_config
    libraries = plot.validate, panel.auth.LogoutHandler.prepare, *settings
    return threads, (*libraries, sys.getswitchinterval(), gc.get_freeze_count())

threads, before = process()
import qedash
for module in pkgutil.walk_packages(qedash.__path__, "qedash."):
    if module.name != "qedash.main":
        importlib.import_module(module.name)
assert process()[1] == before and threads.items() <= process()[0].items()
"""


def test_importing_all_of_qedash_patches_nothing():
    subprocess.run([sys.executable, "-c", UNTOUCHED], check=True)


def test_drawing_never_turns_off_the_validation_that_other_threads_rely_on(monkeypatch):
    monkeypatch.setattr("holoviews.plotting.bokeh.plot.validate", validate)  # so that it is put back
    keep_validation_on()
    switched, switch = [], validate.__init__
    monkeypatch.setattr(validate, "__init__", lambda self, on: switched.append(on) or switch(self, on))
    points = pd.DataFrame({"x": [0, 1], "y": [2, 3], "colour": ["red", "blue"]})
    figure = render(lambda rows: hv.Curve(rows) * hv.Points(rows).opts(color="colour"), points)
    assert len(figure.renderers) == 2
    assert switched == []
