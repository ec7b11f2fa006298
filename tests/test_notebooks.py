from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
SMALLER = {"simulate(10_000)": "simulate(1_500)", "inducing=300": "inducing=20"}


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_the_notebook_runs_and_draws(path):
    notebook = nbformat.read(path, as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in cells), "store notebooks without outputs"
    for cell in cells:
        for full, small in SMALLER.items():
            cell.source = cell.source.replace(full, small)

    NotebookClient(notebook, resources={"metadata": {"path": path.parent}}).execute()

    for cell in cells:
        assert not [output.text for output in cell.outputs if output.get("name") == "stderr"]
        if any(call in cell.source for call in ("qedash.plot_", "qedash.show(", "Page(")):
            assert "application/vnd.holoviews_exec.v0+json" in cell.outputs[-1].data
