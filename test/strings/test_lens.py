"""Task lens against exact separations, and against the paper's own sums and triangles."""

from pathlib import Path

import numpy as np
import pytest

INPUT = Path(__file__).resolve().parents[2] / "input/strings"
ARCSECONDS = 180 * 3600 / np.pi
RATIO = (2**-0.5 - 3**-0.5) / (1 - 3**-0.5)
POINTS = "source.points=[{x: 0, y: 0}, {x: 1, y: -0.5}, {x: -0.7, y: 0.9}, {x: 0.4, y: 1.2}]"


def places(lens, axis):
    return lens[f"{axis}_x"] + 1j * lens[f"{axis}_y"]


def direct_sum(lens, z):
    """The deflection, with each straight piece integrated exactly."""
    corners, total = places(lens, "corner"), 0
    for start, end, strength in zip(corners, corners[1:], lens["piece_strength"]):
        total += strength * (np.log((z - start) / (z - end)) / (end - start) if end != start
                             else 1 / (z - start))
    return np.conj(total)


@pytest.fixture
def wiggly(strings, network, arrays):
    def run(*settings, out="out", extent=128, **options):
        strings("lens", f"string.from={network}", f"string.extent={extent}", POINTS, *settings,
                out=out, **options)
        return arrays(f"{out}/lens.h5")

    return run


def test_the_shipped_straight_string(nacre):
    results = nacre.run(INPUT / "straight.yaml")
    assert results["images"] == 2
    # The disc is seen twice, but for the cap that lies past the edge of the doubled strip.
    edge = 1.591525 / 2 - 0.5
    cap = (np.arccos(edge) - edge * np.sqrt(1 - edge**2)) / np.pi
    assert results["disc_magnification"] == pytest.approx(2 - cap, rel=0.005)


@pytest.mark.parametrize("angle, speed, heading", [
    (90, 0.6, 0), (90, 0.6, 90), (90, 0.9, -90), (30, 0, 0),
    *np.random.default_rng(1).uniform([5, 0, -180], [175, 0.99, 180], (4, 3)).round(3)])
def test_a_moving_straight_string(strings, angle, speed, heading):
    results = strings("lens", f"string.angle={angle}", f"string.speed={speed}",
                      f"string.heading={heading}", "physics.tension=3e-7", "grid.points=51")
    along = speed * np.sin(np.radians(heading)) * np.sin(np.radians(angle))
    factor = np.sqrt((1 - along)**2 / (1 - speed**2) - np.cos(np.radians(angle))**2)
    exact = 8 * np.pi * 3e-7 * factor * RATIO * ARCSECONDS
    assert results["image_separation"] == pytest.approx(exact, rel=1e-7)
    assert results["images"] == 2 and results["magnification"] == pytest.approx(2)


def test_distances_with_vacuum_energy(strings):
    results = strings("lens", "physics.matter_density=0.3", "string.redshift=0.5",
                      "source.redshift=3", "source.points=[{x: 0, y: 0}, {x: 2.5, y: 0}]")
    z = np.linspace(0, 1, 20001)[:-1] + 0.5 / 20000
    near, far = (end * np.mean((0.3 * (1 + end * z)**3 + 0.7)**-0.5) for end in (0.5, 3))
    exact = 8 * np.pi * 1e-6 * (1 - near / far) * ARCSECONDS
    assert results["image_separation"] == pytest.approx(exact, rel=1e-7)
    assert results["images"] == 3  # No false one on the string, and one for the source beside it.


@pytest.mark.parametrize("axis", "xyz")
def test_the_light_cone_is_that_of_the_papers_integral(wiggly, network, arrays, links_of, axis):
    """Finds where each sigma meets the cone by bisection, and sums F/(1 - v.k) there."""
    lens = wiggly(f"string.axis={axis}", "string.place=0.25", extent=48)
    spans, velocities = max(links_of(arrays(network / "snapshots/0000000040.h5")),
                            key=lambda string: len(string[0]))
    order = np.roll([0, 1, 2], -1 - "xyz".index(axis))
    middle, place = 3 * len(spans), int(len(spans) / 4 + 0.5)
    a, b = (np.tile(np.roll(spans / 2 + sign * velocities, -place, 0), (6, 1))[:, order]
            for sign in (-1, 1))
    sums = [np.cumsum(mover, axis=0) - mover - mover[:middle].sum(axis=0) for mover in (a, b)]

    def worldsheet(sigma, time):
        links = [middle + (sigma - time) / 2, middle + (sigma + time) / 2]
        whole = [link.astype(int) for link in links]
        point = sum(total[i] + (link - i)[:, None] * mover[i]
                    for total, mover, link, i in zip(sums, (a, b), links, whole))
        return point, a[whole[0]], b[whole[1]]

    step = 1 / 8
    sigma = np.arange(-len(spans), len(spans), step) + step / np.pi
    time = np.zeros_like(sigma)
    for reach in len(spans) * 0.5**np.arange(34):
        time += np.where(worldsheet(sigma, time)[0][:, 2] > time, reach, -reach)
    point, forward, backward = worldsheet(sigma, time)
    tangent, velocity = (backward + forward)[:, 2] / 2, (backward - forward)[:, 2] / 2
    weights = step * ((1 - velocity)**2 - tangent**2) / np.maximum(1 - velocity, 1e-9)
    outside = np.abs(point[:, :2]).max(axis=1) > 24.5
    kept = np.cumsum(outside) == np.cumsum(outside)[len(spans) * 8]
    corners, masses = places(lens, "corner"), lens["piece_strength"]
    sky = 0.1 * (point[kept, 0] + 1j * point[kept, 1] + (1 + 0.5j) / np.pi)
    weights = 4e-6 * RATIO * ARCSECONDS * 0.1 * weights[kept]
    assert masses.sum() == pytest.approx(weights.sum(), rel=0.02)
    z = (lens["x"] + 1j * lens["y"][:, None])[::6, ::6].ravel()
    z = z[np.abs(z[:, None] - corners).min(axis=1) > 0.5]
    summed = np.conj((weights / (z[:, None] - sky)).sum(axis=1))
    assert len(z) > 20 and np.abs(summed - direct_sum(lens, z)).max() < 0.02 * np.abs(summed).max()


@pytest.mark.parametrize("points", [37, 200])
def test_the_map_is_the_direct_sum(wiggly, points):
    lens = wiggly(f"grid.points={points}")
    z = lens["x"] + 1j * lens["y"][:, None]
    exact = direct_sum(lens, z)
    assert np.abs(places(lens, "deflection") - exact).max() < 1e-6 * np.abs(exact).max()
    shear = np.abs(direct_sum(lens, z + 1e-7) - exact) / 1e-7
    assert np.allclose(1 / lens["magnification"], np.abs(1 - shear**2), 1e-2, 1e-3)


def test_images_solve_the_lens_equation(wiggly):
    lens = wiggly()
    z, sources = places(lens, "image"), places(lens, "point")[lens["image_source"].astype(int)]
    assert len(z) > 8 and np.abs(z - direct_sum(lens, z) - sources).max() < 1e-9
    across, up = ((step - direct_sum(lens, z + step) + direct_sum(lens, z)) / 1e-8
                  for step in (1e-8, 1e-8j))
    jacobian = (np.conj(across) * up).imag
    assert lens["image_magnification"] * lens["image_parity"] == pytest.approx(1 / jacobian, 1e-3)
    assert np.sort(np.abs(z[:, None] - z), axis=1)[:, 1].min() > 1e-6


def test_no_image_of_the_papers_triangles_is_missed(wiggly):
    lens, fine = wiggly("grid.points=8"), wiggly("grid.points=700", out="fine")
    assert np.array_equal(places(lens, "image"), places(fine, "image"))
    z = fine["x"] + 1j * fine["y"][:, None]
    rays, pixel, seen = z - places(fine, "deflection"), fine["x"][1] - fine["x"][0], 0
    for number, source in enumerate(places(lens, "point")):
        ours = places(lens, "image")[lens["image_source"] == number]
        for corner in rays[:-1, :-1], rays[1:, 1:]:
            triangle = np.array([rays[1:, :-1], rays[:-1, 1:], corner]) - source
            turns = (np.conj(triangle) * np.roll(triangle, 1, axis=0)).imag
            inside = (turns > 0).all(axis=0) | (turns < 0).all(axis=0)
            small = np.abs(triangle).max(axis=0) < 10 * pixel  # Not torn by the string.
            for image in z[:-1, :-1][inside & small]:
                seen += 1
                assert np.abs(ours - image).min() < 3 * pixel
    assert seen > 4


@pytest.mark.verify
@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # Some starts run into a corner.
@pytest.mark.parametrize("tension, axis", [(1e-6, "z"), (1e-7, "x"), (2e-6, "y")])
def test_newtons_method_finds_no_other_image(wiggly, tension, axis):
    """It starts from a grid, and from a spiral about every corner."""
    lens = wiggly(f"physics.tension={tension}", f"string.axis={axis}", "output.faintest=1e-4",
                  extent=64)
    corners, turns = places(lens, "corner"), np.arange(24)
    starts = np.r_[(lens["x"] + 1j * lens["y"][:, None])[::8, ::8].ravel(),
                   (corners[:, None] + 0.1 * 0.75**turns * np.exp(2.4j * turns)).ravel()]
    for number, source in enumerate(places(lens, "point")):
        z = starts
        for _ in range(15):
            angle = direct_sum(lens, z)
            miss, shear = source - z + angle, (direct_sum(lens, z + 1e-8) - angle) / 1e-8
            z = z + (miss + shear * miss.conj()) / (1 - abs(shear)**2)
        found = z[(abs(miss) < 1e-9) & (abs(shear) < 99)]
        ours = places(lens, "image")[lens["image_source"] == number]
        assert (abs(found[:, None] - ours).min(axis=1, initial=1) < 1e-6).all()
        assert len(found) >= len(ours)


def test_a_straight_string_doubles_exactly_its_strip(strings, arrays):
    """However far along it the sources lie, and however near the strip's edges."""
    offsets = 1.591525 / 2 * np.array([-3, -1.001, -0.999, 0, 0.5, 0.999, 1.001])
    points = ", ".join(f"{{x: {x}, y: {40 * x}}}" for x in offsets)
    strings("lens", f"source.points=[{points}]", "grid.points=8")
    assert list(arrays("out/lens.h5")["image_source"]) == [0, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6]


def test_images_outside_the_field_are_found(wiggly, strings):
    narrow, wide = wiggly("grid.width=2.5"), wiggly(out="wide")
    assert places(narrow, "image") == pytest.approx(places(wide, "image"), abs=1e-7)
    assert np.abs(places(narrow, "image")).max() > 2.5
    assert strings("lens", "grid.width=0.1", out="straight")["images"] == 2


def test_a_loop_is_cut_once_and_a_winding_string_without_end(strings, arrays, links_of):
    strings("evolve", "initial.cells=8", "initial.links_per_segment=4", "time.steps=9",
            "long_strings.length=60", out="network")
    chosen = sorted(links_of(arrays("network/snapshots/0000000009.h5")), key=lambda s: -len(s[0]))
    winds = [spans.sum(axis=0).any() for spans, _ in chosen]
    for number in winds.index(False), winds.index(True):
        spans, velocities = chosen[number]
        axis = np.abs(spans.sum(axis=0)).argmin()
        strings("lens", "string.from=network", f"string.number={number}", "string.extent=256",
                f"string.axis={'xyz'[axis]}", "source.points=[]", "grid.points=8", out=str(number))
        lens = arrays(f"{number}/lens.h5")
        ends = places(lens, "corner")[[0, -1]]
        if winds[number]:
            assert np.abs(ends).min() > 12.7
        else:  # A loop's mass is its energy, less its momentum along the light.
            mass = 0.2 * (1 - velocities[:, axis]).sum() * 4e-6 * RATIO * ARCSECONDS
            assert ends[0] == ends[1] and lens["piece_strength"].sum() == pytest.approx(mass)


def test_discs_keep_their_surface_brightness(wiggly):
    discs = "source.random_discs=40", "source.radius=0.4"
    lens, fine = (wiggly(*discs, f"grid.points={points}", out=str(points)) for points in (150, 600))
    rays = fine["x"] + 1j * fine["y"][:, None] - places(fine, "deflection")
    seen = sum(np.abs(rays - disc) <= 0.4 for disc in places(lens, "disc"))
    seen = seen.reshape(150, 4, 150, 4).mean(axis=(1, 3))
    assert lens["brightness"].sum() == pytest.approx(seen.sum(), rel=0.01) and seen.sum() > 2000
    assert np.abs(lens["brightness"] - seen).mean() < 0.05 * seen.mean()


def test_the_ranks_do_not_matter(nacre, wiggly):
    one, three = wiggly("source.random_discs=5"), wiggly("source.random_discs=5", out="3", ranks=3)
    assert all(np.array_equal(one[name], three[name]) for name in one)
    assert nacre.summary()["results"] == nacre.summary("3")["results"]


@pytest.mark.parametrize("settings, words", [
    (["string.redshift=2"], "behind the string"), (["string.scale=1"], "give string.from"),
    (["string.from=RUN", "string.speed=0.1"], "for a straight string"),
    (["string.from=RUN", "string.scale=1e-9"], "at this physics.tension"),
    (["string.from=RUN", "string.extent=400"], "at most 4 sides"),
    (["string.from=RUN", "string.number=99"], "last long string"),
    (["string.from=RUN", "grid.width=25"], "would end within the field"),
    (["string.from=RUN/series.h5"], "not a snapshot"), (["string.from=."], "no finished run"),
    (["source.points=[{x: 99, y: 0}]", "grid.width=20"], "outside the field")])
def test_bad_input_is_refused(strings, nacre, network, settings, words):
    settings = [setting.replace("RUN", str(network)) for setting in settings]
    for command in "check", "run":
        assert words in nacre.error(command, "case.yaml", "task=lens", *settings, "-o", "out")


def test_a_long_search_for_images_heeds_the_wall_limit(strings, network, tmp_path):
    points = ", ".join(f"{{x: {k / 1000}, y: 0}}" for k in range(1000))
    strings("lens", f"string.from={network}", "string.extent=384", "output.faintest=1e-9",
            f"source.points=[{points}]", "time.wall_limit=0.5s", ranks=2, status=75)
    assert not (tmp_path / "out/lens.h5").exists()


@pytest.mark.parametrize("sources", [
    ["string.extent=96", "output.faintest=1e-4",
     "source.points=[" + ", ".join(f"{{x: {k / 1000}, y: 0}}" for k in range(1100)) + "]"],
    ["source.random_discs=600", "source.radius=3"]], ids=["images", "discs"])
def test_short_jobs_make_the_same_picture(nacre, strings, network, sources):
    case = f"string.from={network}", *sources
    whole = strings("lens", *case, out="whole")
    assert nacre.run_in_short_jobs("case.yaml", "task=lens", *case, ranks=(2, 1)) > 1
    assert nacre.summary()["results"] == whole
    np.testing.assert_equal(nacre.arrays("out/lens.h5"), nacre.arrays("whole/lens.h5"))


def test_quick_tasks_finish_in_spite_of_a_stop(strings):
    for task in "lens", "depth":
        assert strings(task, "time.wall_limit=1ms", out=task) == strings(task, out=f"free_{task}")


def test_the_default_pixels_resolve_a_small_disc(strings):
    """A straight string shows it twice, undistorted."""
    disc = "source.discs=[{x: 0.11, y: 0.07, radius: 0.04}]"
    assert strings("lens", disc)["disc_magnification"] == pytest.approx(2, rel=0.03)
    assert "disc_magnification" not in strings("lens", disc, "grid.points=250", out="coarse")


def test_a_limit_for_points_needs_a_point(nacre, strings):
    assert "is for source.points" in nacre.error("check", "case.yaml", "task=lens",
                                                 "source.random_discs=3", "output.faintest=0.1")
