import os
import site
import sys

import pytest

from tests.workspaces import ROOT, reviews, shell


@pytest.mark.slow
def test_the_three_commands_work_from_a_wheel(tmp_path):
    shell(tmp_path, sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT)
    shell(tmp_path, sys.executable, "-m", "venv", "--without-pip", "venv")
    scripts = tmp_path / "venv" / "bin"
    wheel = next(tmp_path.glob("*.whl"))
    shell(
        tmp_path,
        sys.executable,
        "-m",
        "pip",
        "--python",
        scripts / "python",
        "install",
        "--no-deps",
        wheel,
    )
    # The dependencies are borrowed from this environment; its link to the checkout is not.
    packages = next(tmp_path.glob("venv/lib/*/site-packages"))
    (packages / "borrowed.pth").write_text(site.getsitepackages()[0])

    def run(folder, command):
        path = f"{scripts}{os.pathsep}{os.environ['PATH']}"
        return shell(folder, *command.split(), env=os.environ | {"PATH": path}).stdout

    assert run(tmp_path, "python -c print(__import__('sentiquant').__file__)").startswith(
        str(packages)
    )
    reviews(120).assign(Posted="2024-03-06").to_csv(tmp_path / "in.csv", index=False)
    run(tmp_path, "sentiquant init shop --data in.csv --text Review --label Stars --group Product")
    run(tmp_path / "shop", "dvc repro")
    options = "--by Product --date Posted --every week --report report.html"
    assert "product 0-0,2024-03-04,1," in run(
        tmp_path / "shop", f"sentiquant quantify ../in.csv {options}"
    )
    assert "By week" in (tmp_path / "shop" / "report.html").read_text()

    run(tmp_path, "sentiquant init example --sample")
    run(tmp_path / "example", "dvc repro check")
    for name in ("params.yaml", "dvc.yaml", "data/train-A.tsv"):
        assert (tmp_path / "example" / name).read_text() == (ROOT / name).read_text()
