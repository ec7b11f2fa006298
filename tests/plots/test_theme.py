import holoviews as hv
import pandas as pd
from bokeh.document import Document
from bokeh.io.doc import patch_curdoc

from qedash.plots.theme import render


def test_drawing_leaves_the_current_document_alone():
    tab = Document()
    theme = tab.theme
    with patch_curdoc(tab):
        figure = render(hv.Curve, pd.DataFrame({"x": [0, 1], "y": [2, 3]}))
    assert figure.document is None
    assert tab.theme is theme
    assert not tab.session_destroyed_callbacks
