"""What earlier releases wrote. Never write one of these files anew: add a migration."""

import json
import shutil
import tarfile
from pathlib import Path

import numpy as np
import pytest

HERE = Path(__file__).resolve().parent
MODELS = sorted(folder.name for folder in HERE.parents[1].glob("src/models/*"))
# The folders of format1/folders.tar.xz, each beside its case. shell-open was stopped and has no
# grid in its case, and shell-sweep has a member yet to run. continued/ has the summaries that the
# same release gave after 60 steps.
STEPPED = ["shell", "shell-open", "shell-sweep", "shell-chain", "chimera", "sample", "front",
           "strings", "tdgl"]
SOLVED = ["onset", "growth", "regime", "stationary", "tongue", "solve", "speed", "depth", "lens",
          "database", "estimate"]
# Likewise for format 2, with each kind of state that it added. `search` was stopped part way.
STATES = ["tracers", "ice", "melting", "tide", "dynamo", "induction", "adaptive", "outputs", "site"]


@pytest.mark.parametrize("model", MODELS)
def test_a_checkpoint_of_format_1_resumes(model, nacre):
    (nacre.folder / "out").mkdir()
    shutil.copy(HERE / f"format1/{model}.h5", nacre.folder / "out/checkpoint.h5")
    log = nacre("run", HERE / f"format1/{model}.yaml", "-o", "out", ranks=2).stdout
    assert "resuming from" in log and nacre.summary()["status"] == "finished"


def unpack(version, folder):
    with tarfile.open(HERE / f"format{version}/folders.tar.xz") as archive:
        archive.extractall(folder)
    return folder


@pytest.fixture
def folders(tmp_path):
    return unpack(1, tmp_path)


def final_values(then):
    """Averages and their errors are now found otherwise."""
    return {key: pytest.approx(value, rel=1e-8, abs=1e-10)
            for key, value in then.items() if f"{key}_mean" in then}


def posterior_means(then):
    """The proposals have changed since, so the chains go on otherwise."""
    return {key: pytest.approx(value, abs=then[key.replace("_mean", "_deviation")])
            for key, value in then.items() if key.startswith("coefficient_") and "_mean" in key}


@pytest.mark.parametrize("name", STEPPED)
def test_a_run_of_format_1_reports_and_goes_on(nacre, folders, name):
    assert ("stopped" if name == "shell-open" else "finished") in nacre("status", name).stdout
    nacre("run", f"{name}.yaml", "time.steps=60", "time.wall_limit=null")
    for path in (folders / "continued" / name).rglob("summary.json"):
        then = json.loads(path.read_text())["results"]
        run = path.parent.relative_to(folders / "continued")
        now = nacre.summary(run)["results"]
        expected = posterior_means(then) if name == "sample" else final_values(then)
        assert len(expected) > 2 and now["time"] == pytest.approx(then["time"])
        assert {key: now[key] for key in expected} == expected


@pytest.mark.parametrize("name", SOLVED)
def test_a_result_of_format_1_reports_and_is_left_alone(nacre, folders, name):
    stored = nacre.summary(name)
    assert "finished" in nacre("status", name).stdout
    assert "finished already" in nacre("run", f"{name}.yaml").stdout
    assert nacre.summary(name) == stored


@pytest.mark.parametrize("name", STATES)
def test_a_run_of_format_2_reports_and_goes_on(nacre, tmp_path, name):
    unpack(2, tmp_path)
    assert "finished" in nacre("status", name).stdout
    stored = nacre.arrays(f"{name}/series.h5")
    now = nacre.run(f"{name}.yaml", "time.steps=60", out=name)
    then = nacre.summary(f"continued/{name}")["results"]
    assert {key: now[key] for key in then} == pytest.approx(then, rel=1e-6, abs=1e-8)
    series = nacre.arrays(f"{name}/series.h5")
    for key, values in stored.items():  # The last row only marked the first end.
        np.testing.assert_array_equal(series[key][:len(values) - 1], values[:-1], key)


def test_a_stopped_search_of_format_2_goes_on(nacre, tmp_path):
    unpack(2, tmp_path)
    assert "resuming from" in nacre("run", "search.yaml", "time.wall_limit=null").stdout
    then = nacre.summary("continued/search")["results"]
    assert nacre.summary("search")["results"] == pytest.approx(then, rel=1e-6, abs=1e-8)


@pytest.mark.parametrize("version, name", [
    pytest.param(version, name, marks=[] if name == "shell" else [pytest.mark.verify])
    for version, names in [(1, STEPPED + SOLVED), (2, STATES)] for name in names])
def test_a_stored_folder_is_drawn(tmp_path, version, name):
    """A figure that is for another task is refused, with status 2."""
    from nacre_plot import load
    from nacre_plot.command import main
    from nacre_plot.models import figures_of

    folder = unpack(version, tmp_path) / name
    statuses = {figure: main([str(folder), figure, "--dpi", "20"])
                for figure in figures_of(load(folder))}
    assert statuses["overview"] == 0 and set(statuses.values()) <= {0, 2}
    if name == "shell":
        assert not any(statuses[figure] for figure in ("section", "map", "flux", "spectrum"))
