import shutil

import pytest

from tests.workspaces import ROOT


@pytest.fixture
def sample(tmp_path):
    """The bundled settings and data."""
    shutil.copy(ROOT / "params.yaml", tmp_path)
    shutil.copytree(ROOT / "data", tmp_path / "data")
    return tmp_path
