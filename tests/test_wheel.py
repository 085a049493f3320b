import os
import shutil
import site
import sys

import pytest

from tests.workspaces import ROOT, reviews, shell

TEMPLATES = "src/sentiquant/pipeline/scaffold/templates"


@pytest.mark.parametrize(
    ("original", "copy"),
    [
        ("dvc.yaml", f"{TEMPLATES}/pipeline.yaml"),
        ("dvc.yaml", "benchmarks/semeval/dvc.yaml"),
        ("params.yaml", f"{TEMPLATES}/sample-params.yaml"),
    ],
)
def test_copies_agree_and_are_real_files(original, copy):
    assert not (ROOT / copy).is_symlink()
    assert (ROOT / copy).read_text() == (ROOT / original).read_text(), f"cp {original} {copy}"


@pytest.mark.slow
def test_the_three_commands_work_from_a_wheel_of_a_zip_of_the_repository(tmp_path):
    shell(ROOT, "git", "archive", "--format=zip", "--output", tmp_path / "source.zip", "HEAD")
    # Like Windows, this unpacks a symbolic link as a file with its target's name in it.
    shutil.unpack_archive(tmp_path / "source.zip", tmp_path / "source")
    shell(tmp_path, sys.executable, "-m", "pip", "wheel", "--no-deps", tmp_path / "source")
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
