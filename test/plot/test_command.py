"""The nacre-plot command."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from nacre_plot.command import main

ROOT = Path(__file__).resolve().parents[2]
CASE = Path(__file__).with_name("ocean.yaml")


@pytest.fixture
def plot(tmp_path, monkeypatch, capsys):
    """Runs the command in this process. Returns its error, or else all the picture's text."""
    monkeypatch.chdir(tmp_path)
    texts, save = [], Figure.savefig

    def save_and_read(figure, *arguments, **options):
        save(figure, *arguments, **options)
        texts.extend(text.get_text() for text in figure.findobj(Text))

    def run(*arguments, status=0):
        texts.clear()
        assert main(["--dpi", "30", *map(str, arguments)]) == status
        errors = capsys.readouterr().err.splitlines()
        assert len(errors) == bool(status)
        return "\n".join(errors + texts)

    monkeypatch.setattr(Figure, "savefig", save_and_read)
    return run


def test_the_script_writes_an_overview(ocean, tmp_path):
    copy = shutil.copytree(ocean, tmp_path / "copy")
    (tmp_path / "link").symlink_to(ROOT / "postprocess/nacre-plot")
    done = subprocess.run([tmp_path / "link", copy], capture_output=True, text=True,
                          env={**os.environ, "PYTHON": sys.executable})
    assert (done.returncode, done.stdout, done.stderr) == (0, f"{copy}/overview.png\n", "")
    assert np.asarray(Image.open(copy / "overview.png")).std() > 30


def test_the_overview_has_every_panel(plot, ocean):
    text = plot(ocean, "-o", "a.png")
    for label in ["kinetic energy (ν²/D²)", "zonal flow (m/s)", "temperature (ΔT)", "latitude",
                  "composition (ΔC)", "heat flux outer (W/m²)", "equator, t = 0.04",
                  "height 0.5, t = 0.04", "degree l", "rayleigh = 1e4"]:
        assert label in text


@pytest.mark.parametrize("resolved, line", [(1, "settled, resolved"), (0, "NOT resolved")])
def test_the_verdict_shows_unless_bare(plot, ocean, tmp_path, resolved, line):
    path = Path(shutil.copytree(ocean, tmp_path / "copy"), "summary.json")
    summary = json.loads(path.read_text())
    summary["results"]["resolved"] = resolved
    path.write_text(json.dumps(summary))
    assert line in plot("copy", "flux")
    assert "resolved" not in plot("copy", "flux", "--bare")


@pytest.mark.parametrize("snapshots, label", [(".inf", "power (ν³/D⁴)"), ("1e6", "zonal mean")])
def test_a_run_that_is_still_going(plot, nacre, tmp_path, snapshots, label):
    process = nacre.start("run", CASE, "time.end=1e5", f"output.snapshot_every={snapshots}",
                          "-o", "out")
    process.wait_until((tmp_path / "out/series.h5").exists)
    text = plot("out")
    assert process.poll() is None and "unfinished" in text and label in text


def test_a_failed_run_is_drawn_and_reported(plot, nacre, tmp_path):
    nacre("run", CASE, "physics.rayleigh=1e12", "output.snapshot_every=.inf", "-o", "out", status=1)
    text = plot("out", status=1)
    assert text.startswith("nacre-plot: the run in out failed: blow-up") and "FAILED: blow" in text
    assert "failed: blow-up" in plot("out", "section", status=2)


def test_a_model_without_figures_of_its_own(plot, heat):
    heat.run("ring.yaml")
    assert "time" in plot("out")
    heat("run", "ring.yaml", "sweep.product.seed=[1, 2]", "-o", "seeds")
    assert "Of 2 members: 2 finished" in plot("seeds")


def test_a_regime_and_a_users_text(plot, nacre):
    name = r"_$\nonsense{$ <b>"
    nacre.run(ROOT / "input/shell/moons/titan.yaml", out=name)
    text = plot(name)
    assert "rayleigh_rotating" in text and "Ganymede" in text
    assert text.count(r"_\$\nonsense{\$ <b>") == 2  # The title and the legend.


def test_a_sweep_with_a_member_still_to_run(plot, sweep, tmp_path):
    shutil.rmtree(sorted(Path(shutil.copytree(sweep, tmp_path / "copy")).glob("*/"))[1])
    text = plot("copy")
    for label in ["nusselt outer mean", "zonal flow (ν/D)", "Europa", "3 finished",
                  "1 not started"]:
        assert label in text


@pytest.mark.parametrize("arguments, label", [
    (["series", "--field", "reynolds,dt"], "dt (model time)"), (["results"], "jet_count"),
    (["section", "--field", "u_r"], "0°E, t = 0.04"), (["equator", "--time", 0.015], "t = 0.02"),
    (["map", "--height", 1, "--field", "u_phi"], "height 1"), (["profile"], "inner wall"),
    (["spectrum", "--field", "composition"], "composition variance")])
def test_single_figures_as_pdf(plot, ocean, tmp_path, arguments, label):
    assert label in plot(ocean, *arguments, "-o", "a.pdf")
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")


def test_an_animation_has_a_frame_for_each_snapshot_and_one_scale(plot, ocean, tmp_path):
    text = plot(ocean, "equator", "--field", "u_r", "-o", "a.gif")
    assert Image.open(tmp_path / "a.gif").n_frames == 3
    first, _, last = (text.split("finished")[k].replace(f"t = {time}\n", "")
                      for k, time in [(0, 0), (1, 0.02), (2, 0.04)])
    assert "u_r (ν/D)" in first and set(first.split()) <= set(last.split())  # The same ticks.


@pytest.mark.parametrize("arguments, cause", [
    (["sections"], "has no figure sections: choose from overview"),
    (["section", "--field", "wind"], "has no wind on r, theta: it has composition, "),
    (["equator", "--field", "zonal_flow"], "has no zonal_flow on r, theta, phi"),
    (["series", "--field", "wind"], "series.h5 has no wind"),
    (["flux", "--time", 1], "flux does not take --time: it takes --field"),
    (["map", "--height", 2], "--height 2 is outside"),
    (["map", "--limits", 1, 0], "lower value first"),
    (["-o", "a.doc"], "a.doc must end with one of .png"),
    (["-o", "a.gif"], "choose a figure that takes --time"),
    (["regime", "--also", "nowhere"], "nowhere is not the folder of a run or a sweep")])
def test_bad_input_gets_one_message(plot, ocean, arguments, cause):
    assert cause in plot(ocean, *arguments, status=2)


@pytest.mark.parametrize("arguments, cause", [
    (["--against", "seed"], "it sweeps physics.rayleigh, physics.prandtl"),
    (["--field", "wind"], "has the result wind")])
def test_bad_input_for_a_sweep(plot, sweep, arguments, cause):
    assert cause in plot(sweep, "results", *arguments, status=2)


@pytest.mark.parametrize("name", ["summary.json", "series.h5", "mean.h5"])
def test_a_damaged_file_is_named(plot, ocean, tmp_path, name):
    os.truncate(Path(shutil.copytree(ocean, tmp_path / "copy"), name), 100)
    assert f"cannot read copy/{name}" in plot("copy", status=2)


def test_wrong_folders_are_named(plot, ocean):
    assert "it has no summary.json" in plot(ocean / "snapshots", status=2)
    assert "nowhere/a.png" in plot(ocean, "flux", "-o", "nowhere/a.png", status=1)


def test_a_users_own_files_are_left_alone(plot, ocean, tmp_path):
    copy = Path(shutil.copytree(ocean, tmp_path / "copy", ignore=shutil.ignore_patterns("*.png")))
    for name in "map.png", "snapshots/20240101120000.h5":
        (copy / name).write_text("mine")
    for _ in range(2):
        assert main([str(copy), "map", "--field", "u_r", "--dpi", "20"]) == 0
    assert (copy / "map.png").read_text() == "mine"
    assert sorted(path.name for path in copy.glob("*.png")) == ["map-2.png", "map.png"]
