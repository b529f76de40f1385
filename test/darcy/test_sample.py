"""The samplers against exact posteriors, and their diagnostics against their definitions."""

import re
import signal

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import nacre_plot.command

SAMPLERS = {
    "default": {},
    "guided by a coarser grid": {"guide": {"nx": 5, "ny": 4}},
    "pcn": {"block": 2, "step": 0.3},
    "blocks and filter": {"block": 1, "step": 0.4, "coarse": {"nx": 2, "noise_variance": 0.03}},
}
PRIOR = {"length_x": 0.3, "length_y": 0.2, "modes": 12}
WELLS = [{"x": 0.2, "y": 0.3}, {"x": 0.51, "y": 0.49}, {"x": 0.9, "y": 0.8}]
SMALL = {"task": "sample", "grid": {"nx": 16, "ny": 18}, "prior": PRIOR,
         "observations": {"permeability_wells": WELLS}}
FILTERED = {"block": 5, "step": 0.2, "coarse": {"nx": 4, "ny": 3}, "draws": 100, "chains": 3}


def kept(darcy, out="out"):
    """[chain, draw, mode] after the burn-in."""
    draws = darcy.read(f"{out}/draws.h5")
    after = draws["proposal"] >= darcy.nacre.summary(out)["results"]["steps"] / 2
    return draws["coefficients"][:, after]


def assert_mean(values, exact):
    """Within 4.5 standard errors, which come from 20 batches of each chain."""
    batches = np.array([part.mean(axis=1) for part in np.array_split(values, 20, axis=1)])
    batches = batches.reshape(-1, *values.shape[2:])
    errors = batches.std(axis=0, ddof=1) / np.sqrt(len(batches))
    assert (abs(batches.mean(axis=0) - exact) < 4.5 * errors).all()
    return errors


def assert_exact_posterior(darcy, sampler, size):
    darcy.run(task="sample", grid={"nx": 8}, sampler=sampler, field={"coefficients": [1, -0.5]},
              prior={"cosines": [{"x": 1, "y": 0}, {"x": 1, "y": 1}]},
              observations={"noise_variance": 0.01, "add_noise": False},
              time={"until_effective_samples": size, "steps": 10 ** 8})
    assert darcy.read("out/mean.h5")["pressure_well_value"][0] == pytest.approx(0.973868496, 1e-9)
    draws, means = kept(darcy), np.array([1.006257, -0.473329])
    errors = assert_mean(draws, means)
    assert (9 * errors < abs(means - [0.98824, -0.43039])).all()  # So a squared prior would show.
    assert_mean((draws - means) ** 2, np.array([0.116426, 0.279619]) ** 2)


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_the_exact_posterior(darcy, sampler):
    assert_exact_posterior(darcy, SAMPLERS[sampler], 8000)


@pytest.mark.verify
@pytest.mark.parametrize("sampler", SAMPLERS)
def test_the_exact_posterior_closely(darcy, sampler):
    assert_exact_posterior(darcy, {**SAMPLERS[sampler], "draws": 2000000}, 200000)


@pytest.mark.verify
def test_the_shipped_exact_case(darcy):
    assert darcy.nacre.run(darcy.inputs / "exact.yaml")["converged"]


@pytest.mark.parametrize("sampler", [{}, {"block": 5, "step": 0.9, "coarse": {"nx": 2}}])
@pytest.mark.parametrize("wells", [[], WELLS])
def test_without_pressures_the_prior_comes_back_kriged(darcy, plain, sampler, wells):
    results = darcy.run(**{**SMALL, "observations": {"pressure": "none",
                                                     "permeability_wells": wells}},
                        sampler=sampler, time={"until_effective_samples": 20000})
    maps, modes = darcy.read("out/mean.h5"), plain.modes(16, 18, 0.3, 0.2, 12)
    cells = [int(well["y"] * 18) * 16 + int(well["x"] * 16) for well in wells]
    gain = np.linalg.pinv(modes[cells])
    mean = gain @ maps["reference_ln_permeability"].ravel()[cells]
    covariance = np.eye(12) - gain @ modes[cells]
    offsets = kept(darcy) - mean
    assert_mean(offsets, 0)
    assert_mean(offsets[..., None] * offsets[..., None, :], covariance)
    assert_allclose(maps["ln_permeability"].ravel(), modes @ mean, 0, 0.03)
    assert_allclose(maps["ln_permeability_deviation"].ravel() ** 2,
                    np.diag(modes @ covariance @ modes.T), 0.05, 1e-14)
    assert results["acceptance"] == 1


def test_samplers_agree_on_pressures_and_permeabilities_between_cell_centres(darcy, plain):
    """With importance sampling from the kriged prior."""
    (darcy.folder / "w.csv").write_text("x,y,p,ln_k\n0.3,0.3,0.55,\n0.7,0.98,0.4,\n0.2,0.7,,0.8\n")
    modes = plain.modes(5, 4, 0.3, 0.45, 4)
    theta = np.random.default_rng(1).normal(size=(40000, 4))
    theta += np.outer(0.8 - theta @ modes[11], modes[11]) / (modes[11] @ modes[11])
    p = plain.pressure(np.exp(theta @ modes.T).reshape(-1, 4, 5))
    misses = [0.3 * p[:, 0, 1] + 0.7 * p[:, 1, 1] - 0.55, p[:, 3, 3] - 0.4]
    weights = np.exp(-np.square(misses).sum(axis=0) / 0.02)
    for number, sampler in enumerate([{}, {"block": 3, "coarse": {"nx": 1, "ny": 2}}]):
        darcy.run(task="sample", grid={"nx": 5, "ny": 4}, sampler=sampler, out=f"{number}",
                  prior={"length_x": 0.3, "length_y": 0.45, "modes": 4},
                  observations={"file": "w.csv", "noise_variance": 0.01},
                  time={"until_effective_samples": 10000})
        assert_allclose(kept(darcy, f"{number}").mean(axis=(0, 1)),
                        weights @ theta / weights.sum(), 0, 0.045)


@pytest.mark.parametrize("prior", [PRIOR, {**PRIOR, "expansion": "multiscale", "subdomains": 2}])
def test_fields_honour_permeabilities(darcy, prior):
    results = darcy.run(**{**SMALL, "prior": prior}, time={"steps": 20})
    maps = darcy.read("out/mean.h5")
    fields = darcy.read("out/snapshots/0000000020.h5")["chain_ln_permeability"]
    for well in WELLS:
        at = (..., int(well["y"] * 18), int(well["x"] * 16))
        assert_allclose([*fields[at], maps["ln_permeability"][at]],
                        maps["reference_ln_permeability"][at], 0, 1e-10)
        assert maps["ln_permeability_deviation"][at] < 1e-10
    assert results["conditioning_error"] < 1e-10 and results["acceptance"] > 0.5


def test_a_trajectory_that_overflows_leaves_no_trace(darcy):
    """A wide prior makes some, and an odd grid leaves spare lanes in the solver's vectors."""
    results = darcy.run(task="sample", grid={"nx": 15, "ny": 11}, time={"steps": 200},
                        prior={"length_x": 0.2, "modes": 12, "variance": 25})
    assert results["acceptance"] > 0.7


def test_the_mass_is_the_gauss_newton_hessian(darcy, plain):
    darcy.run(task="sample", grid={"nx": 5, "ny": 4}, time={"steps": 0},
              prior={"length_x": 0.3, "length_y": 0.45, "modes": 4})
    state, modes = darcy.read("out/checkpoint.h5"), plain.modes(5, 4, 0.3, 0.45, 4)
    wells = np.indices((4, 5)).sum(axis=0) % 2 == 0
    ln_k = state["coefficients"][:, None] @ modes.T
    up, down = (plain.pressure(np.exp(ln_k + nudge * modes.T).reshape(4, 4, 4, 5))[..., wells]
                for nudge in (1e-5, -1e-5))
    slopes = (up - down) / 2e-5
    hessian = (slopes @ slopes.swapaxes(1, 2)).mean(axis=0) / 0.001
    assert_allclose(state["hessian"].reshape(4, 4), hessian, atol=1e-5 * hessian.max())


def test_diagnostics_follow_their_definitions(darcy, plain):
    """Without data, pCN is an autoregression, whose effective size is known."""
    results = darcy.run(**{**SMALL, "observations": {"pressure": "none"}},
                        sampler={"block": 12, "step": 0.3, "chains": 6},
                        time={"steps": 30000, "until_psrf": "never"})
    draws = kept(darcy)
    chains, length, _ = draws.shape
    within = np.mean([np.cov(chain.T) for chain in draws], axis=0)
    pooled = (1 - 1 / length) * within + (1 + 1 / chains) * np.cov(draws.mean(axis=1).T)
    assert results["psrf"] ** 2 == pytest.approx((np.diag(pooled) / np.diag(within)).max(), 1e-10)
    assert results["mpsrf"] ** 2 == pytest.approx(
        np.linalg.eigvals(np.linalg.solve(within, pooled)).real.max(), 1e-10)
    rho = np.sqrt(1 - 0.3 ** 2)
    assert darcy.read("out/draws.h5")["effective_samples"].mean() == pytest.approx(
        chains * length * (1 - rho) / (1 + rho), rel=0.1)
    fields = draws.reshape(-1, 12) @ plain.modes(16, 18, 0.3, 0.2, 12).T
    assert_allclose(darcy.read("out/mean.h5")["ln_permeability_deviation"].ravel(),
                    fields.std(axis=0, ddof=1), 1e-9)


def test_errors_hold_with_measured_permeabilities(darcy):
    """Against the scatter of the means of many chains, which is known to a tenth."""
    results = darcy.nacre.run(darcy.inputs / "wells.yaml", "grid.nx=12", "grid.ny=12",
                              "prior.modes=20", "sampler.chains=48", "time.steps=400",
                              "time.until_psrf=never")
    scatter = kept(darcy).mean(axis=1).std(axis=0, ddof=1) / np.sqrt(48)
    errors = [results[f"coefficient_{mode}_error"] for mode in range(4)]
    assert_allclose(scatter[:4] / errors, 1, atol=0.3)


@pytest.mark.verify
def test_errors_cover_over_seeds(darcy):
    runs = [darcy.nacre.run(darcy.inputs / "wells.yaml", f"seed={seed}", out=f"{seed}")
            for seed in range(60)]
    means, errors = (np.array([[run[f"coefficient_{mode}_{what}"] for mode in range(4)]
                               for run in runs]) for what in ("mean", "error"))
    misses = (means - means.mean(axis=0)) / errors
    print("scatter over error", misses.std(axis=0), "covered", (abs(misses) < 1.96).mean(),
          "worst", abs(misses).max())
    assert 0.9 <= (abs(misses) < 1.96).mean() <= 0.98 and abs(misses).max() < 4.2
    assert all(run["fits"] for run in runs)


def test_a_run_says_whether_the_model_fits(darcy):
    text = (darcy.inputs / "wells.csv").read_text()
    (darcy.folder / "swapped.csv").write_text(text.replace("x,y", "y,x"))
    (darcy.folder / "typo.csv").write_text(text.replace("0.563", "0.063"))
    small = [darcy.inputs / "wells.yaml", "grid.nx=16", "grid.ny=16", "time.steps=150"]
    good = darcy.nacre.run(*small)
    assert good["fits"] == 1 and 0.7 < good["misfit"] < 1.3
    for name in "swapped", "typo":
        assert darcy.nacre.run(*small, f"observations.file={name}.csv", out=name)["fits"] == 0
        assert "does NOT fit" in (darcy.folder / name / "log.txt").read_text()
    assert "on line 7," in (darcy.folder / "typo/log.txt").read_text()


def test_the_log_has_the_final_psrf_between_checks(darcy):
    results = darcy.run(**SMALL, time={"steps": 150, "until_psrf": "never"})
    shown = re.findall(r"^ *psrf[ =]+(\S+)", (darcy.folder / "out/log.txt").read_text(), re.M)
    assert [float(value) for value in shown] == [pytest.approx(results["psrf"], 1e-8)]


def test_the_approach_never_counts_as_posterior(darcy):
    darcy.run(**SMALL, time={"steps": 60, "average_from": 0})
    with h5py.File(darcy.folder / "out/mean.h5") as file:
        assert file.attrs["average_from"] == 48


def test_a_run_stops_on_convergence_and_goes_on_for_a_higher_goal(darcy):
    first = darcy.run(**SMALL, time={"until_psrf": 1.05, "until_effective_samples": 0})
    series = darcy.read("out/series.h5")
    assert first["converged"] and max(first["psrf"], first["mpsrf"]) < 1.05
    assert not (series["mpsrf"][series["time"] < first["steps"]] < 1.05).any()
    goal = first["effective_samples"] + 100
    second = darcy.run(**SMALL, time={"until_effective_samples": goal})
    assert second["steps"] > first["steps"] and second["effective_samples"] >= goal


@pytest.mark.parametrize("sampler, steps", [({"draws": 100, "chains": 3}, 130), (FILTERED, 700)])
def test_resuming_on_other_ranks_changes_nothing(darcy, assert_same_run, sampler, steps):
    case = {**SMALL, "sampler": sampler}
    darcy.run(**case, time={"steps": steps, "until_psrf": "never"}, out="whole")
    for ranks, end in (2, 37), (5, 101), (1, steps):
        darcy.run(**case, time={"steps": end, "until_psrf": "never"}, ranks=ranks)
    assert_same_run("whole", "out")
    assert_array_equal(kept(darcy, "whole"), kept(darcy))


@pytest.mark.parametrize("sampler", [{"chains": 2, "guide": {"nx": 8, "ny": 7}},
                                     {**FILTERED, "chains": 2}])
def test_groups_of_ranks_give_the_same_chains(darcy, assert_same_run, sampler):
    case = {**SMALL, "sampler": sampler, "solver": "multigrid", "time": {"steps": 60}}
    darcy.run(**case, out="one")
    darcy.run(**case, ranks=5)
    assert "ranks to a chain: 2" in (darcy.folder / "out/log.txt").read_text()
    assert_array_equal(*(darcy.read(f"{out}/draws.h5")["coefficients"] for out in ("one", "out")))
    assert_same_run("one", "out", 1e-9)


def test_a_signal_stops_the_chains_between_samples(darcy, assert_same_run):
    case = darcy.case(**SMALL, sampler=FILTERED, time={"until_psrf": "never", "steps": 10 ** 9})
    process = darcy.nacre.start("run", case, "-o", "out")
    process.wait_until((darcy.folder / "out/series.h5").exists)
    process.send_signal(signal.SIGTERM)
    process.finish(75)
    steps = f"time.steps={darcy.nacre.summary()['results']['steps'] + 150:.0f}"
    darcy.nacre.run(case, steps)
    darcy.nacre.run(case, steps, out="whole")
    assert_same_run("whole", "out")


def test_chains_start_from_another_run(darcy):
    darcy.run(**SMALL, time={"steps": 10}, out="first")
    darcy.run(**SMALL, time={"steps": 4}, initial={"from": "first"}, seed=2, field={"seed": 1})
    assert_array_equal(darcy.read("first/draws.h5")["coefficients"][:, -1],
                       darcy.read("out/draws.h5")["coefficients"][:, 0])


def test_pictures(darcy):
    darcy.nacre("run", darcy.inputs / "example4.yaml", "grid.nx=16", "grid.ny=16", "time.steps=200",
                "-o", "sweep")
    darcy.nacre.run(darcy.inputs / "prior.yaml", out="solve")
    for folder, *figure in ["sweep"], ["sweep/0001"], ["sweep/0001", "chains"], ["solve"]:
        assert nacre_plot.command.main([str(darcy.folder / folder), *figure]) == 0
        assert (darcy.folder / folder / f"{(figure or ['overview'])[0]}.png").stat().st_size > 20000


def test_a_film_of_the_chains_and_a_sweep_with_recharge(darcy):
    darcy.nacre.run(darcy.inputs / "example4.yaml", "sweep=null", "grid.nx=16", "grid.ny=16",
                    "time.steps=20", "output.snapshot_every=10", out="chains")
    darcy.nacre("run", darcy.inputs / "prior.yaml", "sweep.product.recharge=[1, 2]", "-o", "wet")
    for folder, *figure in ["chains", "chains", "-o", str(darcy.folder / "a.gif")], ["wet"]:
        assert nacre_plot.command.main([str(darcy.folder / folder), *figure, "--dpi", "30"]) == 0
    assert Image.open(darcy.folder / "a.gif").n_frames == 3
    assert list(darcy.folder.glob("wet/*.png"))
