"""Derived quantities, power laws and `nacre status`, on sweeps whose laws are known."""

import csv
import io
import json
import re
from contextlib import suppress
from pathlib import Path
from random import Random

import numpy as np
import pytest
from matplotlib.figure import Figure

from nacre_plot import DataError, load
from nacre_plot.command import main
from nacre_plot.power_law import fit_power_law, student
from nacre_plot.quantities import Measurement, Quantity
from nacre_plot.sweeps import results as figure

ROOT = Path(__file__).resolve().parents[2]


def member(ekman, rayleigh):
    """Nu - 1 = 0.1 Ra^1.5 E^2, and Ro = 0.5 RaQ^0.4, with Pr = 2."""
    nusselt = 1 + 0.1 * rayleigh**1.5 * ekman**2
    rossby = 0.5 * (rayleigh * 0.8 * (nusselt - 1) * ekman**3 / 4)**0.4
    means = {**{f"other_{k}": k + 1 for k in range(40)}, "nusselt_outer": nusselt,
             "heat_flux_outer": 0.8 * nusselt, "rossby": rossby, "reynolds": rossby / ekman,
             "temperature_inner": 1, "temperature_outer": 0}
    results = {"nr": 33, "lmax": 64, "settled": 1, "resolved": 1, "speed_si": 2 * rossby,
               "rayleigh_critical": 1e5, "rayleigh_flux_modified": (2 * rossby)**2.5}
    for name, value in means.items():
        results.update({name: value, f"{name}_mean": value,
                        f"{name}_error": 0 if "temperature" in name else 0.002 * value})
    return {"status": "finished", "results": results, "case":
            f"model: shell\nphysics:\n  ekman: {ekman}\n  rayleigh: {rayleigh}\n  prandtl: 2\n"}


@pytest.fixture
def laws(tmp_path, monkeypatch):
    """Members 1, 2 and 3 are far off the laws, and say that they cannot be relied on."""
    monkeypatch.chdir(tmp_path)
    index = []
    for k, (ekman, rayleigh) in enumerate((ekman, rayleigh) for ekman in (1e-3, 3e-4)
                                          for rayleigh in (1e6, 2e6, 4e6, 8e6, 2e7)):
        summary = member(ekman, rayleigh * (5 if k in (1, 2, 3) else 1))
        summary["case"] = member(ekman, rayleigh)["case"]
        summary["results"].update(settled=int(k != 1), resolved=int(k != 2))
        summary["status"] = "stopped" if k == 3 else "finished"
        Path(f"laws/{k}").mkdir(parents=True)
        Path(f"laws/{k}/summary.json").write_text(json.dumps(summary))
        index.append({"folder": str(k), "parameters": {"physics.ekman": str(ekman),
                                                       "physics.rayleigh": str(rayleigh)}})
    Path("laws/sweep.json").write_text(json.dumps({"members": index}))
    return load("laws")


def test_formulas_and_their_errors(laws):
    run = laws.members[0]
    assert Quantity("Nu − 1", "shell").of(run).value == pytest.approx(100)
    assert Quantity("Nu - 1", "shell").of(run).error == pytest.approx(0.202)
    assert Quantity("Nu^2 / nusselt_outer_mean", "shell").of(run).error == pytest.approx(0.202)
    both = Quantity("Nu * sqrt(Re)", "shell").of(run)
    assert both.error / both.value == pytest.approx(0.002 * 1.25**0.5)
    assert Quantity("-2^2 + 2*physics.prandtl^-1").of(run).value == -3
    assert np.isnan([Quantity(text).at({}) for text in ["1/0", "(-1)^0.5", "9^9^9^9"]]).all()


@pytest.mark.parametrize("text", ["open('made', 'w')", "Nu Ra", "'a'", "Nu if 1 else 2", "Nu # 2",
                                  "[1][0]", "", "1+" * 200 + "1", "sqrt(1, 2)", "True", "1j"])
def test_a_formula_is_never_run(laws, text):
    with pytest.raises(DataError, match="formula"):
        Quantity(text, "shell").of(laws.members[0])
    assert not Path("made").exists()


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_any_formula_has_a_value_or_is_refused():
    pieces = [*"()+-*/^.,[]01 e", "a", "b.c", "d[0]", "sqrt(", "log(", "exp(", "1e308", "9" * 99]
    wild = [*"\\\n\0\udc80'\"#:=~%@{}é−", "lambda", "not ", "await "]
    random, values = Random(1), 0
    for _ in range(5000):
        text = "".join(random.choices(pieces * 9 + wild, k=random.randrange(1, 7)))
        with suppress(DataError):
            assert isinstance(Quantity(text).at({"a": 2, "b.c": -1, "d[0]": 0}), float), text
            values += 1
    assert values > 100


def test_students_t_matches_its_tables():
    assert [student(n) for n in (1, 2, 5, 30)] == pytest.approx([12.706, 4.303, 2.571, 2.042], 3e-4)


@pytest.mark.parametrize("count, x_error, scatter, stated", [
    (4, 0, 0, 1), (8, 0, 0, 1), (8, 0.05, 0, 1), (8, 0, 0.1, 1), (6, 0, 0.02, 0)])
def test_intervals_cover_the_truth(count, x_error, scatter, stated):
    random = np.random.default_rng(count)
    x, covered = np.geomspace(1e3, 1e5, count), []
    for _ in range(300):
        errors = stated * random.uniform(0.005, 0.05, count)
        noise = random.normal(size=(4, count))
        y = 3 * x**0.7 * (1 + errors * noise[0]) * np.exp(scatter * noise[1])
        law = fit_power_law([Measurement(v, {"y": e * v}) for v, e in zip(y, errors)],
                            [[Measurement(v, {"x": x_error * v})]
                             for v in x * (1 + x_error * noise[2])])
        _, low, high = law.predict([1e12])
        covered.append([abs(law.coefficients[1] - 0.7) < law.margins[1],
                        low < 3 * 1e12**0.7 * np.exp(scatter * noise[3, 0]) < high])
    assert np.mean(covered, axis=0) == pytest.approx([0.96, 0.96], abs=0.036)


def test_a_poor_point_has_little_weight():
    y = [Measurement(v, {"y": e * v}) for v, e in [(1, 1e-3), (4, 1e-3), (9, 1e-3), (20, 0.3)]]
    law = fit_power_law(y, [[Measurement(v)] for v in (1, 2, 3, 4)])
    assert law.coefficients == pytest.approx([0, 2], abs=1e-4)


def test_a_fit_finds_two_exponents_and_leaves_out_the_doubtful(laws, capsys):
    assert main(["laws", "results", "--field", "Nu - 1", "--against", "Ra,E", "--dpi", "30",
                 "--at", "Ra=1e12", "E=1e-6", "--also", "laws"]) == 0
    text = capsys.readouterr().out
    for line in ["Nu - 1 = 0.1 Ra^1.5 E^2\n", "7 members", "member 1: NOT settled",
                 "member 2: NOT resolved", "member 3: unfinished", "Nu - 1 = 1e+05 (95%"]:
        assert line in text


@pytest.mark.parametrize("law", [("Ro", "RaQ"), ("E * Re", "rayleigh_flux_modified")])
def test_extrapolation_to_a_moon(laws, nacre, capsys, law):
    nacre("run", ROOT / "input/shell/moons/enceladus.yaml", "ocean.onset_ekman=0.01", "-o", "moon")
    figure(laws, *law, members=[5, 6, 7, 8, 9], moon=nacre.folder / "moon")
    text = capsys.readouterr().out
    speed, low, high = map(float, re.search(r"of (\S+) m/s \(95%: (\S+) to (\S+)\)", text).groups())
    buoyancy_flux, rotation, depth = 3.8e-5 * 0.113 * 0.048 / (1030 * 3970), 5.307e-5, 39.2e3
    exact = rotation * depth * 0.5 * (buoyancy_flux / (rotation**3 * depth**2))**0.4
    assert low < exact < high and speed == pytest.approx(exact, 0.005)
    assert "untested: physics.ekman is 0.0003" in text
    with pytest.raises(DataError, match="moon gives no physics.rayleigh: fit against .*RaQ"):
        figure(laws, "Ro", "Ra", moon=nacre.folder / "moon")


@pytest.mark.parametrize("options, cause", [
    ({"against": "Ra,Ra^2"}, "powers of one another"), ({"against": "Pr"}, "must each vary"),
    ({"members": [0, 1, 4]}, "needs 3 members.*member 1: NOT settled"),
    ({"field": "1 - Nu"}, "is not positive"),
    ({"at": ["Ra"]}, "NAME=NUMBER"), ({"field": "Nuu"}, "has the result Nuu"),
    ({"moon": Path("laws")}, "task: regime"),
    ({"field": "speed_si", "moon": Path("laws")}, "the model's")])
def test_a_fit_that_cannot_be_made(laws, options, cause):
    with pytest.raises(DataError, match=cause):
        figure(laws, **{"field": "Nu", "against": "Ra", "fit": True, **options})


@pytest.mark.parametrize("log, scales", [("xy", ("log", "log")), ("none", ("linear", "linear"))])
def test_logarithmic_axes_of_formulas(laws, log, scales):
    axes = Figure().add_subplot()
    figure(laws, "Nu - 1", "Ra * E^(4/3)", log)[0][0].draw(axes)
    assert (axes.get_xscale(), axes.get_yscale()) == scales
    assert axes.lines[0].get_xydata()[0] == pytest.approx([1e6 * 1e-3**(4 / 3), 100])


@pytest.mark.parametrize("field", ["speed_si", "1000 * speed_si"])
@pytest.mark.parametrize("fit", [False, True])
def test_a_speed_in_si_is_called_the_models(laws, field, fit):
    axes = Figure().add_subplot()
    figure(laws, field, "RaQ", fit=fit)[0][0].draw(axes)
    assert axes.get_ylabel().startswith("model's ")


def test_status_fits_on_a_screen(laws, nacre):
    def status(folder, *options):
        return nacre("status", laws.folder.resolve() / folder, *options)

    lines = status("").stdout.splitlines()
    assert len(lines) == 11 and max(map(len, lines)) <= 120
    assert lines[2].split()[:8] == "1 finished 0.001 2000000.0 33 64 NO yes".split()
    assert lines[0].split()[2:10] == ("ekman rayleigh nr lmax settled resolved nusselt_outer_mean "
                                      "reynolds_mean").split()
    assert len(status("0").stdout.splitlines()) <= 24
    assert "other_39" in status("", "--all").stdout and "other_39" in status("0", "--all").stdout
    row = next(csv.DictReader(io.StringIO(status("", "--csv").stdout)))
    assert {name: float(row[name]) for name in laws.runs[0].results} == laws.runs[0].results
    chosen = status("", "--show", "rossby_mean,*_si")
    assert chosen.stdout.split()[4:7] == ["rossby_mean", "speed_si", "0"]
    assert "the model's, at its own Rossby number" in chosen.stderr
    assert "did you mean rossby" in nacre.error("status", laws.folder.resolve(), "--show=rosby")
