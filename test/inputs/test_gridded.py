"""The reader of gridded files, on the forms in which xarray, h5py and spreadsheets save them."""

import itertools
import json
import os
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal

ROOT = Path(__file__).resolve().parents[2]
READER = Path(os.environ.get("NACRE", ROOT / "build/nacre")).parent / "test/core/read_gridded"
VALUES = np.random.default_rng(1).uniform(1, 9, (4, 4)).round(2)
CENTRES = (np.arange(4) + 0.5) / 4
FIELD = xr.DataArray(VALUES, name="k", dims=("y", "x"), coords={"y": CENTRES, "x": 2 * CENTRES})


def attempt(path, axes="y x", names="k", **part):
    return subprocess.run([READER, path, names, *axes.split()], capture_output=True, text=True,
                          errors="replace", env={**os.environ, **part})


def read(*arguments, **options):
    """The values, and then each axis's coordinates."""
    done = attempt(*arguments, **options)
    assert done.returncode == 0, done.stderr
    shape, values, *axes = json.loads(done.stdout)
    return np.reshape(values, [-1, *shape[1:]]), *axes


def refusal(*arguments, **options):
    done = attempt(*arguments, **options)
    assert done.returncode == 2 and done.stderr.count("\n") == 1, done.stderr
    return done.stderr


@pytest.fixture
def path(tmp_path):
    return tmp_path / "input"


@pytest.fixture(params=["h5netcdf", "scipy"])
def save(request, path):
    def write(data, **encoding):
        data.to_netcdf(path, engine=request.param, encoding={"k": encoding} if encoding else {})
        return path
    return write


def test_names_and_coordinates_decide(save):
    bounds = xr.DataArray(np.zeros((4, 2)), dims=("x", "nv"))
    curvilinear = FIELD.rename(x="i", y="j").drop_vars(["i", "j"])
    for form in [FIELD, FIELD.T, FIELD[::-1], FIELD[[2, 3, 0, 1], ::-1].T,
                 FIELD.rename("other").expand_dims(time=[3.0]), FIELD.expand_dims("level", 2),
                 FIELD.rename(x="Easting", y="northing").T,
                 xr.Dataset({"other": FIELD, "x_bnds": bounds}),
                 xr.Dataset({"a": 2 * FIELD, "K": FIELD.T}),
                 curvilinear.assign_coords(x=("i", 2 * CENTRES), y=("j", CENTRES)).T]:
        values, y, x = read(save(form))
        assert_array_equal(values, VALUES)
        assert_array_equal([y, x], [CENTRES, 2 * CENTRES])
    values, y, x = read(save(FIELD.drop_vars(["x", "y"]).T))
    assert_array_equal(values, VALUES)
    assert y is None and x is None


def test_packing_is_undone(save):
    for packing in [{"dtype": "i2", "scale_factor": 0.01, "_FillValue": -32767},
                    {"dtype": "i2", "scale_factor": 0.001, "add_offset": 5.0, "_FillValue": 32767},
                    {"dtype": "f4", "scale_factor": 0.5}]:
        assert_allclose(read(save(FIELD, **packing))[0], VALUES, 1e-7)
    unsigned = (FIELD * 25).astype("u1")
    signed = unsigned.astype("i1").assign_attrs(_Unsigned="true")
    assert_array_equal(read(save(signed))[0], unsigned)


@pytest.mark.parametrize("mark, attributes, encoding", [
    (np.nan, {}, {}), (np.inf, {}, {}), (np.nan, {}, {"_FillValue": -999.0}),
    (np.nan, {}, {"dtype": "i2", "scale_factor": 0.01, "_FillValue": -1}),
    (1e20, {"missing_value": 1e20}, {"dtype": "f4", "_FillValue": None}),
    (9.969209968386869e36, {}, {"_FillValue": None}),
    (-5, {"valid_min": 0.0}, {}), (50, {"valid_range": [0.0, 10.0]}, {})])
def test_a_gap_is_refused_with_its_place(save, mark, attributes, encoding):
    field = FIELD.copy().assign_attrs(attributes)
    field[1, 2] = mark
    assert "1 of 16, the first at y = 0.375, x = 1.25" in refusal(save(field[::-1].T, **encoding))


@pytest.mark.parametrize("data, words", [
    (FIELD.expand_dims(time=[0.0, 1.0]), "keep a single time"),
    (FIELD.rename(y="time"), "needs k[y][x: 4]"),
    (xr.Dataset({"a": FIELD, "b": FIELD}), "has no k, but has a, b"),
    (FIELD[0], "in 2 dimensions"),
    (FIELD.assign_coords(x=[0.0, 1.0, 1.0, 2.0]), "x = 1 twice"),
    (FIELD.assign_coords(x=[0.0, 1.0, np.nan, 2.0]), "x[2] is missing"),
    (FIELD.assign_attrs(scale_factor="0.1"), "must be numbers")])
def test_what_is_ambiguous_is_refused(save, data, words):
    assert words in refusal(save(data))


def test_a_file_cut_short_is_refused(save, path):
    for history in range(0, 12000, 1300):
        save(FIELD.to_dataset().assign_attrs(history="a" * history))
        assert_array_equal(read(path)[0], VALUES)
    whole = save(FIELD).read_bytes()
    for size in 20, len(whole) // 2, len(whole) - 8:
        path.write_bytes(whole[:size])
        assert "cut short" in refusal(path)


def test_only_local_files_are_read(path):
    assert "not a file" in refusal(path.parent)
    assert "No such file" in refusal(f"file://{path}#mode=bytes")
    path.write_bytes(b"\x93NUMPY\x01\x00" * 9)
    assert "not netCDF, HDF5 or a table" in refusal(path)


def test_a_huge_array_is_refused_unread(path):
    with h5py.File(path, "w") as file:
        file.create_dataset("k", (10**5, 10**5), "f8", chunks=True)
    assert "over the limit" in refusal(path)


@pytest.mark.parametrize("told_by", ["default", "labels", "one label", "scales", "first scale",
                                     "last scale", "unattached scales", "lengths"])
def test_plain_hdf5(path, told_by):
    wanted = VALUES[:, :3] if told_by == "lengths" else VALUES
    with h5py.File(path, "w") as file:
        file["x"], file["y"] = CENTRES[:wanted.shape[1]], CENTRES[::-1]
        file["note"], file["flag"], file["more/k"] = "text", [True], np.zeros((4, 4))
        stored = wanted[::-1] if told_by in ("default", "unattached scales") else wanted[::-1].T
        array = file.create_dataset("k", data=stored.astype(">f8"), compression="gzip")
        for d, name in enumerate("xy"):
            if told_by == "labels" or (told_by, d) == ("one label", 1):
                array.dims[d].label = name
            if "scale" in told_by:
                file[name].make_scale()
            if told_by in ("scales", ["first scale", "last scale"][d]):
                array.dims[d].attach_scale(file[name])
    assert_array_equal(read(path)[0], wanted)


def test_edges_of_cells_and_meshgrids_are_coordinates(path):
    edges, (x, y) = np.linspace(0, 1, 5), np.meshgrid(CENTRES, CENTRES[::-1], indexing="ij")
    for arrays in [{"x": edges, "y": edges[::-1], "k": VALUES[::-1]},
                   {"X": x, "Y": y, "k": VALUES[::-1].T}]:
        with h5py.File(path, "w") as file:
            file.update(arrays)
        values, *axes = read(path)
        assert_array_equal(values, VALUES)
        assert_array_equal(axes, [CENTRES, CENTRES])
    with h5py.File(path, "w") as file:
        file.update(x=x + y / 9, y=y, k=VALUES)
    assert "vary along just one" in refusal(path)


@pytest.mark.parametrize("kind", [bool, np.longdouble, "f2", "u2"])
def test_any_kind_of_number_in_plain_hdf5(path, kind):
    with h5py.File(path, "w", userblock_size=512) as file:
        file["k"], file["other"] = (VALUES > 4).astype(kind), VALUES
    assert_array_equal(read(path)[0], VALUES > 4)


@pytest.mark.parametrize("target, words", [("/", "circle"), ("/lost", "nowhere")])
def test_a_bad_link_is_refused(path, target, words):
    with h5py.File(path, "w") as file:
        file["k"], file["link"] = VALUES, h5py.SoftLink(target)
    assert words in refusal(path)


def test_any_order_of_three_axes_whole_or_in_part(save):
    values = np.random.default_rng(2).normal(size=(3, 3, 4))
    field = xr.DataArray(values, name="k", coords={
        "r": [1.0, 2.0, 3.0], "theta": np.radians([150, 90, 30]), "phi": np.arange(4) * np.pi / 2})
    for order in itertools.permutations(field.dims):
        saved = save(field[::-1, ::-1].transpose(*order))
        whole, _, latitude, longitude = read(saved, "r latitude longitude")
        assert_array_equal(whole, values)
        assert_allclose([*latitude, *longitude], [-60, 0, 60, 0, 90, 180, 270], atol=1e-13)
        assert_array_equal(read(saved, "r latitude longitude", FIRST="1", COUNT="2")[0], values[1:])


ROWS = [(lat, lon, 1.5 + lat + lon / 1000) for lat in (45, -45) for lon in (0, 120, 240)]


def table(header="lat,lon,k", row="{0},{1},{2}", rows=ROWS):
    return "\n".join([header, *(row.format(*numbers) for numbers in rows)]) + "\n"


@pytest.mark.parametrize("text", [
    table(), table("", "{0} {1} {2}"), table("# made in 2019, 1 of 2", "{1}\t{0}\t{2}"),
    table("# Longitude latitude flux", "  {1:8.2f} {0:8.2f}   {2:.8e} "),
    table("A map by latitude and longitude\n\nlat (deg) lon (deg) flux", "{0} {1} {2}") + "# end",
    table('"Heat flux (W/m2)";Lat;Long', "{2};{0};{1}").replace(".", ","),
    "\ufeff" + table(",time,lat,lon,q,note", "7,0,{0},{1},{2},dry").replace("\n", "\r\n"),
    table("lat lon note k more", "{0} {1}  {2}"),
    table("  lat   lon  note         k  more", "{0:5} {1:5} {2:15}"),
    table("theta,phi,k", rows=[(np.radians(90 - a), np.radians(b), c) for a, b, c in ROWS]),
    table("colatitude,lon,k", rows=[(90 - a, b, c) for a, b, c in ROWS])])
def test_tables(path, text):
    path.write_bytes(text.encode())
    values, latitude, longitude = read(path, "latitude longitude")
    assert_allclose(values, [[-43.5, -43.38, -43.26], [46.5, 46.62, 46.74]], 1e-14)
    assert_allclose([*latitude, *longitude], [-45, 45, 0, 120, 240], 1e-14)


@pytest.mark.parametrize("text, words", [
    (table(rows=ROWS[:-1]), "first at latitude = -45, longitude = 240"),
    (table(rows=ROWS + ROWS[:1]), ":8: this is the point of line 2 again"),
    (table() + "0,0,1,5", ":8: this row has 4 cells"),
    (table() + "0,0,NaN", ':8: k = "NaN" is not a number'),
    (table() + "#REF!,0,1", ':8: lat = "#REF!" is not a number'),
    (table("lat,lon,flux", '{0},{1},"1,200.5"'), ':2: flux = "1,200.5" is not a number'),
    (table() + '0,0,"1,200"', "ambiguous"),
    (table("lat;lon;k", "{0};{1};1,200"), "ambiguous"),
    (table("lat,lon,a,b", "{0},{1},{2},1"), "but has a, b"),
    (table("", "{0},{0},{2}"), "must name the columns latitude, longitude, and k"),
    (table(rows=[(k, 2 * k, 1) for k in range(9)]), "scattered"),
    ("lat,lon,k\n", "no rows"), ("", "empty")])
def test_bad_tables(path, text, words):
    path.write_text(text)
    assert words in refusal(path, "latitude longitude")
