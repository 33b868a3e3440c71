"""The wheel is whole, and works away from the checkout."""

import json
import shutil
import site
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from conftest import ROOT, SAMPLE
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

BESIDE = {"tests", "benchmarks", "training", "examples", "docs", ".ci", ".github"}


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def files():
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    return [Path(name) for name in listed.split("\0") if (ROOT / name).is_file()]


@pytest.fixture(scope="module")
def repository(files, tmp_path_factory):
    """The work tree as it stands, committed elsewhere."""
    folder = tmp_path_factory.mktemp("repository")
    for file in files:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / file, folder / file)
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run(
        "git", "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-m", "Copy", cwd=folder
    )
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    """Built from the source distribution, which is thereby checked too."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, repository, cwd=folder)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_source_and_data_file(files, wheel):
    wanted = {
        f"crisisrank/{file.as_posix()}"
        for file in files
        if (file.parts[0] not in BESIDE if len(file.parts) > 1 else file.suffix in (".py", ".typed"))
    }
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == wanted


def test_every_dependency_is_pinned_for_ci_and_none_is_pytorch():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    pinned = {line.split("==")[0] for line in (ROOT / ".ci/constraints.txt").read_text().splitlines()}
    wanted = [*project["dependencies"], *project["optional-dependencies"]["test"]]
    assert {canonicalize_name(Requirement(line).name) for line in wanted} - pinned == {"crisisrank"}, (
        "run .ci/pin"
    )
    assert "torch" not in pinned


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_main_job_runs_when_installed(source, wheel, repository, tmp_path):
    run(sys.executable, "-m", "venv", "--without-pip", "venv", cwd=tmp_path)
    python, program = tmp_path / "venv/bin/python", tmp_path / "venv/bin/crisisrank"
    # The dependencies are borrowed as plain folders, so the checkout's editable install stays unseen.
    (next(tmp_path.glob("venv/lib/*/site-packages")) / "borrowed.pth").write_text(
        "\n".join(site.getsitepackages())
    )
    target = wheel if source == "wheel" else f"git+{repository.as_uri()}"
    options = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed", "--no-cache-dir"]
    run(python, "-m", "pip", "install", *options, target, cwd=tmp_path)
    assert run(python, "-c", "import crisisrank; print(crisisrank.__file__)", cwd=tmp_path).startswith(
        str(tmp_path)
    )

    (tmp_path / "posts.jsonl").write_text("".join(SAMPLE.read_text().splitlines(keepends=True)[:40]))
    run(program, "index", "posts.jsonl", cwd=tmp_path)
    for method in ("auto", "cosine"):
        found = run(
            program, "search", "--topic", "needs", "--method", method, "--format", "jsonl", cwd=tmp_path
        )
        assert [json.loads(line)["rank"] for line in found.splitlines()] == list(range(1, 21))
