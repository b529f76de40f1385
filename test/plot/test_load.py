"""Loading a run for one's own analysis."""

import re
import shutil
import tracemalloc
from pathlib import Path

import h5py
import numpy as np
import pytest
import yaml

import nacre_plot

ROOT = Path(__file__).resolve().parents[2]


def test_the_case_agrees_with_a_yaml_parser(ocean):
    case = nacre_plot.load(ocean).case
    parsed = yaml.safe_load((ocean / "case.yaml").read_text())
    for section in ["physics", "grid", "time", "inner", "ocean"]:
        assert {key: case[f"{section}.{key}"] for key in parsed[section]} == parsed[section]


def test_a_slice_is_interpolated_between_its_neighbours(ocean):
    field = nacre_plot.load(ocean).snapshot(0.001)["temperature"]
    whole, r = field.read().values, field.axes["r"]
    ring = field.read(theta=np.pi / 2, r=0.75 * r[3] + 0.25 * r[4])
    north = whole.shape[1] // 2 - 1
    assert list(ring.axes) == ["phi"]
    assert np.allclose(ring.values, [0.75, 0.25] @ whole[3:5, north:north + 2].mean(1))
    assert np.allclose(field.read(r=5).values, 0) and np.allclose(field.read(r=4).values, 1)
    assert np.allclose(field.average_last_axis().values, whole.mean(-1))


@pytest.mark.parametrize("position, cause", [({"r": 6}, "r = 6 is outside 4 to 5"),
                                             ({"x": 0}, "its axes are r, theta, phi")])
def test_a_position_off_the_grid_is_refused(ocean, position, cause):
    with pytest.raises(nacre_plot.DataError, match=cause):
        nacre_plot.load(ocean).snapshot()["u_r"].read(**position)


def test_only_the_slice_is_read(tmp_path):
    with h5py.File(tmp_path / "huge.h5", "w") as file:
        file.attrs["format_version"] = 1
        field = file.create_dataset("u", (300, 300, 300), "f8", fillvalue=7)  # 216 MB if read.
        for dimension, name in zip(field.dims, ["r", "theta", "phi"]):
            file[name] = np.arange(300.0)
            file[name].make_scale(name)
            dimension.attach_scale(file[name])
    tracemalloc.start()
    values = nacre_plot.File(tmp_path / "huge.h5")["u"].read(theta=10.5).values
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(values, np.full((300, 300), 7))
    assert peak < 10 * values.nbytes


def test_a_sweep_has_the_members_that_have_started(sweep, tmp_path):
    copy = Path(shutil.copytree(sweep, tmp_path / "copy"))
    shutil.rmtree(nacre_plot.load(copy).members[1].folder)
    loaded = nacre_plot.load(copy)
    assert loaded.size == 4 and list(loaded.members) == [0, 2, 3]
    assert loaded.members[3].parameters == {"physics.rayleigh": 1000, "physics.prandtl": 2}


def test_the_manuals_example_reads_what_it_says(ocean, sweep, tmp_path, monkeypatch):
    (tmp_path / "ocean").symlink_to(ocean)
    (tmp_path / "pair").symlink_to(sweep)
    monkeypatch.chdir(tmp_path)
    names = {}
    for code in re.findall(r"```python\n(.*?)```", (ROOT / "doc/pictures.md").read_text(), re.S):
        exec(code, names)
    assert list(names["ring"].axes) == ["r", "phi"]
    assert names["energy"].values[-1] == names["run"].results["kinetic_energy"]
