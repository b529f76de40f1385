"""Wells as spreadsheets save them, and cases that must be refused."""

import pytest
from numpy.testing import assert_array_equal

CLEAN = "x,y,pressure,permeability\n0.25,0.5,0.8,\n0.5,0.125,0.45,2.5\n0.75,0.9,,0.5\n"
CASE = {"task": "sample", "grid": {"nx": 8}, "prior": {"length_x": 0.3, "modes": 4},
        "observations": {"file": "wells.csv", "noise_variance": 0.001}, "time": {"steps": 6}}


def write(darcy, text):
    (darcy.folder / "wells.csv").write_bytes(text.encode() if isinstance(text, str) else text)
    return darcy.case(**CASE)


def test_saved_forms_give_the_same_chains(darcy):
    forms = [
        CLEAN,
        "\ufeff" + CLEAN.upper().replace("\n", "\r\n,,,\r\n\r\n"),
        CLEAN.replace(",", ";").replace(".", ",").replace("\n", "\r"),
        'Wells, 2" bore\r\nDrilled;2019\r\n\r\n' + CLEAN.replace(",", "\t"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "# " + CLEAN,
        CLEAN.replace(",", " "),
        CLEAN.replace(",\n", "\n").replace(",", " "),
        "x     y      pressure  permeability\n0.25  0.5    0.8\n0.5   0.125  0.45      2.5\n"
        "0.75  0.9              0.5\n",
        "Easting (metres),Northing (m),Head (m),Transmissivity\n0.25,0.5,0.8,nan\n"
        "0.5,0.125,0.45,2.5\n0.75,0.9,NA,0.5\n",
        '\nWell, K ,"Y",X,P,Remarks,\nC,5E-1,.9,0.75,,"dry, ""old""\nwell",\n'
        "A,,0.5,0.25,0.8,,\nB,2.5,0.125,0.5,0.45,,"]
    for number, text in enumerate(forms):
        darcy.nacre.run(write(darcy, text), out=f"{number}")
        assert_array_equal(darcy.read(f"{number}/draws.h5")["coefficients"],
                           darcy.read("0/draws.h5")["coefficients"])
    assert_array_equal(darcy.read("0/mean.h5")["pressure_well_value"], [0.8, 0.45])


@pytest.mark.parametrize("text, line, cause", [
    (CLEAN + "\r\n1.2,0.5,0.1,\n", 6, "outside the domain"),
    (CLEAN + "0.1,0,5,0.1,\n", 5, "5 cells"),
    (CLEAN + '0.1,0.5,,"1,200"\n', 5, "ambiguous"),
    (CLEAN + "0.1,0.5,dry,\n", 5, "not a number"),
    (CLEAN + "0.1,0.5,,\n", 5, "neither"),
    (CLEAN + "0.1,0.5,,-2\n", 5, "not positive"),
    (CLEAN + "0.1,0.5,101325,\n", 5, "scale it"),
    (CLEAN + "0.1,0.5,,1e-12\n", 5, "prior.mean"),
    (CLEAN + "0.25,0.5,0.7,\n", 5, "line 2"),
    (CLEAN + "0.76,0.91,,0.6\n", 5, "no freedom"),
    (CLEAN + "0.1,0.1,,1\n0.2,0.9,,1\n0.9,0.2,,1\n", 7, "raise prior.modes"),
    ("x,y,head,error\n0.2,0.5,0.7,0\n", 2, "standard deviation"),
    ("x,y,head,test\n0.2,0.5,0.7,1\n", 2, "no pump has"),
    ("x,y,head,test\n0.2,0.5,0.7,1.5\n", 2, "number of a pumping test"),
    ("well,x,y,head\nA,0.2,0.5,0.7\nB,0.4,0.5,0.5\nAverage,0.3,0.5,0.6\n", 4, "sums up"),
    ("x,y,drawdown\n0.2,0.5,0.7\n", 2, "number of its pumping test"),
    ("x,y,head (m),error (cm)\n0.2,0.5,0.7,1\n", 1, "different units"),
    ("x,y,head (mm),error (m)\n0.2,0.5,0.7,1\n", 1, "different units"),
    ("x (m),y (miles),head\n0.2,0.5,0.7\n", 1, "different units"),
    (CLEAN.replace("permeability", "log k"), 1, "base e or 10"),
    (CLEAN.replace("pressure", "presure"), 1, "not a known column"),
    (CLEAN.replace("permeability", "P"), 1, "twice"),
    (CLEAN.partition("\n")[2], 1, "must name the columns"),
    ("0.1,0.2,0.9,\n" + CLEAN, 1, "must name the columns"),
    ("Site 4\n" + CLEAN + "1.2,0.5,0.1,\n", 6, "outside the domain"),
    (CLEAN.encode("utf-16"), 1, "UTF-8")])
def test_a_fault_is_named_with_its_line(darcy, text, line, cause):
    message = darcy.nacre.error("check", write(darcy, text))
    assert f"wells.csv:{line}: " in message and cause in message


def test_chains_do_not_go_on_with_other_data(darcy):
    darcy.nacre.run(write(darcy, CLEAN))
    before = (darcy.folder / "out/checkpoint.h5").read_bytes()
    case = write(darcy, CLEAN.replace("0.45", "0.46"))
    assert "wells.csv has changed" in darcy.nacre.error("run", case, "time.steps=9", "-o", "out")
    assert (darcy.folder / "out/checkpoint.h5").read_bytes() == before


@pytest.mark.parametrize("overrides, cause", [
    ("prior.subdomains=2", "unless prior.expansion is multiscale"),
    ("prior.expansion=multiscale prior.subdomains=3", "does not divide"),
    ("prior.expansion=multiscale prior.subdomains=4", "16 subdomains"),
    ("prior.modes=65", "more than the grid has cells"),
    ("sampler.coarse.nx=3", "does not divide"),
    ("sampler.proposal=hamiltonian sampler.step=0.1", "unless sampler.proposal is pcn"),
    ("field.seed=3", "observations.file"),
    ("time.steps=null sampler.draws=100", "cannot be reached"),
    ("prior.variance_factor=2", "needs an error"),
    ("observations.noise_variance=null", "has no error"),
    ("time.dt=0.1", "time counts proposals")])
def test_conflicts_are_refused(darcy, overrides, cause):
    assert cause in darcy.nacre.error("check", write(darcy, CLEAN), *overrides.split())


def test_a_huge_chequerboard_is_refused_before_it_is_made(darcy):
    assert "list fewer" in darcy.nacre.error("check", darcy.inputs / "synthetic.yaml",
                                             "grid.nx=20000", "grid.ny=20000")
