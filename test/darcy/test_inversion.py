"""Inversion on a user's site: rough priors, unknown parameters, predictions and checks of fit."""

import signal

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import nacre_plot.command
from aquifers import Aquifer, matern


def write_wells(darcy, header, rows):
    lines = [",".join(map(str, row)) for row in rows]
    (darcy.folder / "wells.csv").write_text("\n".join([header, *lines]))
    return {"file": "wells.csv"}


def assert_moments(results, name, values, weights):
    mean = np.average(values, weights=weights)
    deviation = np.sqrt(np.average((values - mean) ** 2, weights=weights))
    assert abs(results[f"{name}_mean"] - mean) < 4 * results[f"{name}_error"] + 0.03 * deviation
    assert results[f"{name}_deviation"] == pytest.approx(deviation, rel=0.12)


def scattered(site, random, count):
    """The centres of different cells, in the order in which the program sorts wells."""
    cells = np.sort(random.choice(site.nx * site.ny, count, replace=False))
    return site.xs[cells // site.ny], site.ys[cells % site.ny]


def test_permeabilities_with_errors_give_the_kriged_map_and_its_checks(darcy):
    """With an unknown mean. The problem is linear, so all of it is known in closed form."""
    site, random = Aquifer((0, 900), (100, 700), 24, 16, {}), np.random.default_rng(1)
    shape = {"smoothness": 2.5, "length_x": 400, "length_y": 220, "angle": 30}
    x, y = scattered(site, random, 15)
    errors = random.uniform(0.1, 0.5, 15)
    data = site.read(site.draw(random, **shape), x, y) - 4 + errors * random.normal(size=15)
    case = {key: site.case()[key] for key in ("domain", "grid")}
    results = darcy.run(
        task="sample", **case, prior={**shape, "mean": -5, "mean_deviation": 2, "modes": 400},
        observations=write_wells(darcy, "x,y,ln_k,ln_k_error", zip(x, y, data, errors)),
        time={"until_effective_samples": 1000})
    among = matern(np.subtract.outer(x, x), np.subtract.outer(y, y), **shape) + 4
    inverse = np.linalg.inv(among + np.diag(errors ** 2))
    across = matern(np.subtract.outer(site.X, x), np.subtract.outer(site.Y, y), **shape) + 4
    maps = darcy.read("out/mean.h5")
    deviation = np.sqrt(5 - np.sum(across @ inverse * across, axis=-1))
    assert (abs(maps["ln_permeability"] + 5 - across @ inverse @ (data + 5)) < deviation / 6).all()
    assert_allclose(maps["ln_permeability_deviation"], deviation, 0.1)
    assert abs(results["prior_mean_mean"] + 5 - 4 * np.sum(inverse @ (data + 5))) < 0.06
    assert_allclose(maps["permeability_well_left_out_deviation"], np.diag(inverse) ** -0.5, 0.02)
    assert_allclose(maps["permeability_well_left_out"],
                    data - inverse @ (data + 5) / np.diag(inverse), 0, 0.03)


@pytest.mark.parametrize("other", ["length_factor",
                                   pytest.param("anisotropy_factor", marks=pytest.mark.verify)])
def test_unknown_variance_and_lengths_agree_with_the_marginal_likelihood(darcy, other):
    site, random = Aquifer((0, 800), (0, 800), 20, 20, {}), np.random.default_rng(2)
    x, y = scattered(site, random, 30)
    data = 1.6 * site.read(site.draw(random, smoothness=2.5, length_x=300, length_y=450), x, y)
    results = darcy.run(
        task="sample", **{key: site.case()[key] for key in ("domain", "grid")},
        prior={"smoothness": 2.5, "length_x": 500, "variance_factor": 2, other: 1.5},
        observations={**write_wells(darcy, "x,y,ln_k", zip(x, y, data)),
                      "ln_permeability_error": 0.25}, time={"until_effective_samples": 250})
    a, b = (axis.ravel() for axis in np.meshgrid(*2 * [np.linspace(-4, 4, 25)]))
    powers = (1, 1) if other == "length_factor" else (0.5, -0.5)
    variance, length_x, length_y = 2 ** a, *(500 * 1.5 ** (power * b) for power in powers)
    weights = np.exp(-(a * a + b * b) / 2) * [
        stats.multivariate_normal.pdf(data, cov=np.eye(30) / 16 + v * matern(
            np.subtract.outer(x, x), np.subtract.outer(y, y), 2.5, along, across))
        for v, along, across in zip(variance, length_x, length_y)]
    assert_moments(results, "prior_length_x", length_x, weights)
    assert_moments(results, "prior_length_y", length_y, weights)
    assert_moments(results, "prior_variance", variance, weights)


def pumped_site():
    site = Aquifer((0, 2400), (0, 400), 24, 4, {"left": 50, "right": 46}, {"top": 1e-7}, 1e-9)
    site.pumps = [{**site.centre(11, 1), "rate": 1e-3, "test": 1},
                  {**site.centre(12, 2), "rate": 5e-4, "test": 2}]
    return site


@pytest.mark.parametrize("sampler", [{}, {"guide": {"nx": 9}},
                                     pytest.param({"step": 0.25}, marks=pytest.mark.verify)])
def test_pumping_tests_and_unknown_sources_agree_with_quadrature(darcy, sampler):
    """One mode and the mean are on a grid. Heads are linear in the other two unknowns."""
    site = pumped_site()
    cells = [(0, 2, 3), (0, 1, 20), (1, 0, 4), (1, 3, 19), (2, 1, 5)]
    data, errors = np.array([49.6, 46.9, 0.35, 46.2, 0.22]), np.array([0.1, 0.2, 0.05, 0.1, 0.04])
    rows = [(site.xs[i], site.ys[j], *(("", value) if value < 1 else (value, "")), error, test)
            for (test, j, i), value, error in zip(cells, data, errors)]
    case = site.case()
    case["boundary"]["left"]["head_deviation"] = 0.3
    results = darcy.run(
        task="sample", **case, recharge_deviation=5e-10, sampler=sampler,
        prior={"mean": -6, "mean_deviation": 0.5, "cosines": [{"x": 1, "y": 0, "amplitude": 0.6}]},
        observations=write_wells(darcy, "x,y,head,drawdown,error,test", rows),
        predictions={"heads": [site.centre(22, 0)]}, time={"until_effective_samples": 1500})

    def observe(k, head, rain):
        site.heads["left"], site.recharge = 50 + 0.3 * head, 1e-9 + 5e-10 * rain
        h = site.solve(k, 3)
        return np.array([*(h[0][at[1:]] - h[at] if value < 1 else h[at]
                           for at, value in zip(cells, data)),
                         h[0, 0, 22], site.inflow(k, h[0], "left")])

    grid = np.linspace(-4.5, 4.5, 13)  # It is placed by the results, and then checked at its edges.
    theta, mean = (axis.reshape(-1, 1) for axis in np.meshgrid(
        *(results[f"{name}_mean"] + grid * results[f"{name}_deviation"]
          for name in ("coefficient_0", "prior_mean"))))
    bases = np.array([[observe(np.exp(level + 0.6 * tilt * np.cos(site.X / 2400 * np.pi)), *unit)
                       for unit in [(0, 0), (1, 0), (0, 1)]] for tilt, level in zip(theta, mean)])
    head, rain = (axis.ravel() for axis in np.meshgrid(*2 * [np.linspace(-4, 4, 33)]))
    readings = np.array([1 - head - rain, head, rain]).T @ bases
    weights = np.exp(-(theta ** 2 + (2 * mean + 12) ** 2 + head ** 2 + rain ** 2
                       + (((readings[..., :5] - data) / errors) ** 2).sum(axis=-1)) / 2)
    edges = weights.reshape(13, 13, -1)
    assert edges[[0, -1]].sum() + edges[:, [0, -1]].sum() < 0.005 * weights.sum()
    for name, values in {"coefficient_0": theta, "prior_mean": mean,
                         "left_head": 50 + 0.3 * head, "recharge": 1e-9 + 5e-10 * rain,
                         "head_0": readings[..., 5], "flow_left": readings[..., 6]}.items():
        assert_moments(results, name, np.broadcast_to(values, weights.shape), weights)
    if not sampler:
        assert results["acceptance"] > 0.7 and results["steps"] <= 4000  # So gradients are right.
    maps = darcy.read("out/mean.h5")
    for w, value in enumerate(data):
        without = weights * np.exp(((readings[..., w] - value) / errors[w]) ** 2 / 2)
        centre = np.average(readings[..., w], weights=without)
        spread = np.sqrt(np.average((readings[..., w] - centre) ** 2, weights=without)
                         + errors[w] ** 2)
        at = maps["pressure_well_value"] == value
        assert maps["pressure_well_left_out"][at] == pytest.approx(centre, abs=0.3 * spread)
        assert maps["pressure_well_left_out_deviation"][at] == pytest.approx(spread, rel=0.2)


def test_a_site_resumes_to_the_bit_and_is_drawn(darcy, assert_same_run):
    case = [darcy.inputs / "valley.yaml", "grid.nx=15", "prior.modes=130", "sampler.chains=2",
            "prior.length_factor=1.3", "sampler.guide.nx=12"]
    darcy.nacre.run(*case, "time.steps=22", out="whole")
    for ranks, end in (2, 9), (1, 22):
        darcy.nacre.run(*case, f"time.steps={end}", ranks=ranks)
    assert_same_run("whole", "out")
    for figure in "overview", "predictions":
        assert nacre_plot.command.main([str(darcy.folder / "out"), figure]) == 0


@pytest.mark.verify
def test_a_refined_guide_resumes_to_the_bit(darcy, assert_same_run):
    case = [darcy.inputs / "valley.yaml", "grid.nx=42", "prior.modes=140", "sampler.chains=2",
            "prior.covariance=gaussian", "prior.length_factor=1.3"]
    darcy.nacre.run(*case, "time.steps=84", out="whole")
    assert "the guide has" in (darcy.folder / "whole/log.txt").read_text()
    for ranks, end in (2, 20), (1, 69), (2, 84):
        darcy.nacre.run(*case, f"time.steps={end}", ranks=ranks)
    assert_same_run("whole", "out")


@pytest.mark.verify
def test_a_long_step_is_given_up_for_a_stop(darcy):
    case = [darcy.inputs / "synthetic.yaml", "grid.nx=256", "grid.ny=256", "sampler.guide.nx=256",
            "sampler.chains=2", "time.steps=2"]
    process = darcy.nacre.start("run", *case, "-o", "out")
    process.wait_until((darcy.folder / "out/series.h5").exists, 600)
    process.send_signal(signal.SIGTERM)
    process.finish(None)
    assert darcy.nacre.summary()["results"]["steps"] < 2
    darcy.nacre.run(*case)
    darcy.nacre.run(*case, out="whole")
    assert_array_equal(*(darcy.read(f"{out}/draws.h5")["coefficients"] for out in ("whole", "out")))


def invert_a_drawn_site(darcy, seed):
    """Returns the results, and the share of true values within each kind of 95% interval."""
    random = np.random.default_rng(seed)
    mean, variance, length, head = random.normal(size=4) * [0.7, np.log(1.6), np.log(1.4), 0.3]
    site = Aquifer((0, 2000), (0, 1200), 20, 12, {"left": 50, "right": 46}, {}, 1e-9)
    site.pumps = [{**site.centre(17, 9), "rate": 1e-3, "test": 1}]
    case = site.case()
    case["boundary"]["left"]["head_deviation"] = 0.3
    site.heads["left"] += head
    true = {"prior_mean": mean - 6.5, "prior_variance": 0.7 * np.exp(variance),
            "prior_length_x": 700 * np.exp(length), "left_head": 50 + head}
    ln_k = true["prior_mean"] + np.sqrt(true["prior_variance"]) * site.draw(
        random, smoothness=1.5, length_x=700 * np.exp(length), length_y=400 * np.exp(length),
        angle=30)
    k = np.exp(ln_k)
    h = site.solve(k, 2)
    true.update(head_0=h[0, 3, 8], flow_right=site.inflow(k, h[0], "right"),
                travel_time_0=site.travel_time(k, h[0], 1050, 550, 2))
    x, y = scattered(site, random, 16)
    errors, rows = random.uniform(0.05, 0.15, 16), []
    for w in range(16):
        j, i = site.cell(x[w], y[w])
        rows.append((x[w], y[w], h[0, j, i] + errors[w] * random.normal(), "", errors[w], "",
                     ln_k[j, i] + 0.3 * random.normal() if w % 4 == 0 else ""))
        if np.hypot(i - 17, j - 9) > 5 and w % 2:
            rows.append((x[w], y[w], "", (h[0] - h[1])[j, i] + 0.02 * random.normal(), 0.02, 1, ""))
    results = darcy.run(
        task="sample", **case, out=f"{seed}", seed=seed,
        prior={"smoothness": 1.5, "mean": -6.5, "mean_deviation": 0.7, "variance": 0.7,
               "variance_factor": 1.6, "length_x": 700, "length_y": 400, "angle": 30,
               "length_factor": 1.4},
        observations={**write_wells(darcy, "x,y,head,drawdown,error,test,ln_k", rows),
                      "ln_permeability_error": 0.3},
        predictions={"heads": [site.centre(8, 3)], "paths": [{"x": 1050, "y": 550}],
                     "porosity": 0.2, "thickness": 10},
        sampler={"chains": 2}, time={"steps": 400, "until_psrf": "never"})
    covered = {name: results[f"{name}_low"] < value < results[f"{name}_high"]
               for name, value in true.items()}
    maps = darcy.read(f"{seed}/mean.h5")
    for name, values in {"ln_permeability": ln_k, "pressure": h[0]}.items():
        covered[name] = np.mean(abs(maps[name] - values) < 1.96 * maps[f"{name}_deviation"])
    return results, {**covered, "left_out": results["left_out_coverage"]}


@pytest.mark.verify
def test_intervals_cover_over_100_sites(darcy):
    """Fields, flows and travel times all come from SciPy. One rate is known to 0.022."""
    runs, covers = zip(*(invert_a_drawn_site(darcy, seed) for seed in range(100)))
    rates = {name: np.mean([cover[name] for cover in covers]) for name in covers[0]}
    fitting = sum(run["fits"] for run in runs)
    print(rates, "fitting:", fitting)
    maps = [rates.pop(name) for name in ("ln_permeability", "pressure", "left_out")]
    assert_allclose([*maps, np.mean(list(rates.values()))], 0.95, atol=0.025)
    assert min(rates.values()) >= 0.88 and fitting >= 98


@pytest.mark.verify
def test_the_tutorial(darcy):
    results = darcy.nacre.run(darcy.inputs / "valley.yaml", ranks=2)
    assert results["converged"] and results["fits"] and results["resolved"]
    for name, true in {"flow_left": 821, "head_0": 58.12, "left_head": 62.3}.items():
        assert abs(results[f"{name}_mean"] - true) < 3 * results[f"{name}_deviation"]
