"""Each notebook runs in an empty folder, with no warning, and draws its plots."""

import nbformat
import pytest
from nbclient import NotebookClient

from tests.support.outside import ROOT


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_it_runs_and_draws(path, tmp_path):
    def outputs(notebook):
        return [output for cell in notebook.cells for output in cell.get("outputs", [])]

    def plots(notebook):
        return sum("image/png" in output.get("data", {}) for output in outputs(notebook))

    notebook = nbformat.read(path, as_version=4)
    saved = plots(notebook)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    assert plots(notebook) == saved > 0
    assert [
        output.text for output in outputs(notebook) if "Warning" in output.get("text", "")
    ] == []
