"""Case files as people write them, and what they are told when one is wrong."""

import pytest
import yaml

CASE = """\
model: heat
physics:
  diffusivity: 0.001
  cooling_time: 100000
initial:
  modes: [{k: 2, amplitude: 0.5}]
time: {end: 2, scheme: wobbly}
output: {checkpoint_every: 90m}
"""


def check(heat, text, *overrides):
    (heat.folder / "case.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return heat("check", "case.yaml", *overrides).stdout


def test_other_spellings_give_the_same_case(heat):
    clean = check(heat, CASE)
    typed = CASE
    for old, new in [("0.001", "1.0D-3\t# κ, 扩散率, انتشار"), ("100000", "1e5"),
                     ("wobbly", "WoBBly"), ("90m", "1:30:00"), ("end: 2", 'end: "2."'),
                     ("heat", "'Heat'"), ("k: 2", "k: 2.0"), ("0.5", "+.5"),
                     ("initial:", "grid:\nfault: {}\ninitial:")]:
        typed = typed.replace(old, new)
    dotted = "---\n" + CASE.replace("physics:\n  d", "physics.d").replace("  cool", "physics.cool")
    for text in [typed, "\ufeff" + typed.replace("\n", "\r\n"), typed.encode("utf-16"),
                 dotted.replace("90m", "1h 30min") + "---\n",
                 yaml.safe_dump(yaml.safe_load(CASE)).rstrip(), clean]:
        assert check(heat, text) == clean


def test_overrides_replace_values_lists_and_the_kind_of_step(heat):
    case = yaml.safe_load(check(heat, CASE.replace("end:", "dt_max: 0.1, end:"), "time.dt=0.5",
                                "physics={noise: 3, cooling_time: null}", "initial.modes=[{k: 1}]"))
    assert case["physics"] == {"diffusivity": 0.001, "noise": 3, "cooling_time": float("inf"),
                               "source": 0, "quiet_until": 0}
    assert case["initial"]["modes"] == [{"k": 1, "amplitude": 1}]
    assert case["time"]["dt"] == 0.5 and "dt_max" not in case["time"]


def test_one_entry_of_a_list_can_be_overridden(heat):
    two = CASE.replace("[{k: 2,", "[{k: 1}, {k: 2,")
    whole = check(heat, two, "initial.modes=[{k: 1, amplitude: 3}, {k: 4}]")
    entries = "initial.modes[0].amplitude=3", "initial.modes[1]={k: 4, amplitude: null}"
    assert check(heat, two, *entries) == whole
    typed = two + "initial.modes[0].amplitude: 7\n"
    assert check(heat, typed, *entries) == whole
    assert check(heat, typed, "initial.modes=[{k: 1, amplitude: 3}, {k: 4}]") == whole
    rates = "{model: heat, task: rates, physics.diffusivity: 1, rates.wavenumbers: [1, 2]}"
    assert "wavenumbers: [1, 5]" in check(heat, rates, "rates.wavenumbers[1]=5")
    assert "not a map" in heat.error("check", "case.yaml", "rates.wavenumbers[1].k=5")


@pytest.mark.parametrize("override, cause", [
    ("initial.modes[1].k=1", "only the entries [0] to [0]"),
    ("initial.modes[-1].k=1", "only the entries"),
    ("initial.modes[00].k=1", "only the entries"),
    ("initial.modes[0].k=0.5", "whole number"),
    ("initial.modes[0].k=null", "is needed"),
    ("initial.modes[0].amplitde=1", "mean amplitude?"),
    ("initial.modes[0].k[0]=1", "no list named initial.modes[0].k"),
    ("initial.modes[0]=null", "give all of initial.modes"),
    ("physics.diffusivity[0]=1", "no list named physics.diffusivity")])
def test_no_override_of_an_entry_is_ignored(heat, override, cause):
    (heat.folder / "case.yaml").write_text(CASE)
    message = heat.error("check", "case.yaml", override)
    assert "command line" in message and cause in message


def test_an_entry_of_a_list_can_be_swept_and_the_sweep_extended(heat):
    check(heat, CASE + "sweep:\n  product:\n    initial.modes[0].amplitude: [1, 2]\n")
    heat("run", "case.yaml")
    heat("run", "case/case.yaml", "sweep.product.initial.modes[0].amplitude=[1, 2, 3]",
         "-o", "case")
    energies = [heat.summary(f"case/000{k}_amplitude={k + 1}")["results"]["energy"]
                for k in range(3)]
    assert energies == pytest.approx([energies[0] * k**2 for k in (1, 2, 3)])


def test_paths_are_relative_to_the_case_and_stay_text(heat):
    name = "first \"run\" #1: é, \\ $(x) %s"
    (heat.folder / "my cases").mkdir()
    first = heat.run("ring.yaml", out=f"my cases/{name}", ranks=2)
    (heat.folder / "my cases/next case.v2.yaml").write_text(yaml.safe_dump(
        {"model": "heat", "physics": {"diffusivity": 1}, "initial": {"from": name},
         "time": {"steps": 0}}))
    heat("run", "my cases/next case.v2.yaml")
    assert heat.summary("next case.v2")["results"]["origin"] == first["origin"]
    stored = yaml.safe_load((heat.folder / "next case.v2/case.yaml").read_text())
    assert stored["initial"]["from"] == str(heat.folder.resolve() / "my cases" / name)


MISTAKES = [
    ("diffusivity", "difusivity", ":3: physics.difusivity = 0.001", "mean physics.diffusivity?"),
    ("physics:", "Physics:", ":3: Physics.diffusivity", "mean physics.diffusivity?"),
    ("scheme: wobbly", "noise: 1", ":7: time.noise = 1", "mean physics.noise?"),
    ("model:", "modle:", ":1: modle", "mean model?"),
    ("model: heat\n", "", "model: is missing", "give heat"),
    ("wobbly", "wobly", ":7: time.scheme = wobly", "mean wobbly?"),
    ("amplitude", "amplitde", ":6: initial.modes[0].amplitde", "mean amplitude?"),
    ("k: 2, ", "", ":6: initial.modes[0]", "needs its k"),
    ("k: 2", "k: 2.5", ":6: initial.modes[0].k = 2.5", "whole number"),
    ("[{k: 2, amplitude: 0.5}]", "{k: 2}", ":6: initial.modes.k", "a list of {k, amplitude}"),
    ("initial:", "grid: {points: 3}\ninitial:", ":5: grid.points = 3", "[4, inf)"),
    ("modes: [{k: 2,", "modes: [{k: 1}, {k: 3}]\ngrid.points: 4\n#", ":6: initial.modes[1] = {k: 3",
     "cannot hold"),
    ("0.001", "0", ":3: physics.diffusivity = 0", "(0, inf)"),
    ("0.001", ".inf", ":3:", "(0, inf)"),
    ("0.001", ".nan", ":3:", "a number"),
    ("0.001", "1e999", ":3:", "a number"),
    ("0.001", "", ":3: physics.diffusivity", "no value"),
    ("0.001", "1e\u22123", ":3:", "outside ASCII"),
    ("  diffusivity: 0.001\n", "", "physics.diffusivity: is missing", "give a number"),
    ("0.001", "0,001", ":3: physics.diffusivity = 0,001", "decimal comma"),
    ("end: 2", "end: 2,5", ":7: end = 2,5", "decimal comma"),
    ("output:", "sweep.zip.seed: [1,5, 2,5]\noutput:", ":8:", "decimal comma"),
    ("  diffusivity", "\tdiffusivity", ":3:", "a tab"),
    ("  cooling_time", "\tcooling_time", ":4:", "a tab"),
    ("diffusivity: ", "diffusivity:", ":3:", "space must follow"),
    ("diffusivity: ", "diffusivity = ", ":3:", "key: value"),
    ("cooling_time", "diffusivity", ":4: diffusivity is repeated", "case.yaml:3"),
    ("output:", "physics: {noise: 1}\noutput:", ":8: physics is repeated", "case.yaml:2"),
    ("output:", "time.end: 3\noutput:", ":8: time.end is repeated", "case.yaml:7"),
    ("output:", "---\noutput:", ":9:", "second document"),
    ("wobbly}", "wobbly", ":8:", "starts on line 7"),
    ("90m", "90", ":8: output.checkpoint_every = 90", "with its unit"),
    ("90m", "12:00", ":8:", "12:00:00"),
    ("end: 2, ", "", "time.end: is missing", "time.steps"),
    ("end: 2", "end: 2, average_from: 3", ":7: time.average_from = 3", "after time.end"),
    ("end: 2", "end: 2, dt: 1, dt_max: 0.5", ":7: time.dt = 1", "time.dt_max"),
    ("output:", "rates.wavenumbers: [1]\noutput:", ":8: rates.wavenumbers", "task evolve"),
    ("output:", "expect: {enrgy: {value: 1, tolerance: 1}}\noutput:", ":8: expect.enrgy",
     "mean energy?"),
    ("output:", "expect: {energy: {value: 1}}\noutput:", ":8: expect.energy", "its tolerance"),
    ("output:", "expect: {energy: 1}\noutput:", ":8: expect.energy = 1", "{value:"),
    ("modes:", "from: nowhere\n  modes:", ":6: initial.from", "no such file"),
    ("initial:", "grid: {points: 1e13}\ninitial:", "needs 1.84 PB of memory", "more nodes"),
    ("output:", "#" * 2**20 + "\noutput:", "case.yaml", "limit of 1024 KiB"),
    ("end: 2", "end: " + "1+" * 2048 + "1", ":7:", "4096 bytes"),
    ("output:", "a: " + "[" * 500000 + "\noutput:", ":8:", "limit of 16"),
    ("output:", "a0: &0 [1, 1, 1, 1]\n" + "".join(
        f"a{n + 1}: &{n + 1} [{f'*{n}, ' * 9}]\n" for n in range(12)) + "output:", "case.yaml:",
     "limit of 100000"),
    ("output:", "sweep.product: {seed: &s [" + "1, " * 101 + "], fault.step: *s}\noutput:",
     ":8: fault.step", "limit of 10000 members"),
    ("output:", "sweep.zip: {seed: [1, 2], fault.step: [1]}\noutput:", ":8:", "equal lists"),
    ("output:", "sweep.prodcut: {seed: [1]}\noutput:", ":8:", "mean product?"),
    ("output:", "sweep.product.physics.noise: [1,\n  -1]\noutput:", ":9: physics.noise = -1",
     "member 1"),
    (CASE, "# Nothing yet.\n", ":1:", "empty"),
    ("model", "}odel", ":1:", "brackets"),
    (CASE, "- 1\n", ":1:", "key: value"),
]


@pytest.mark.parametrize("old, new, place, cause", MISTAKES, ids=range(len(MISTAKES)))
def test_a_mistake_gets_one_message_and_no_work(heat, old, new, place, cause):
    assert old in CASE
    (heat.folder / "case.yaml").write_text(CASE.replace(old, new))
    message = heat.error("run", "case.yaml")
    assert place in message and cause in message
    assert not (heat.folder / "case").exists()


def test_another_encoding_is_named(heat):
    (heat.folder / "case.yaml").write_bytes((CASE + "# température\n").encode("latin-1"))
    assert "case.yaml:9: this is not UTF-8" in heat.error("check", "case.yaml")


@pytest.mark.parametrize("arguments, cause", [
    (["ring.yaml", "seed=1", "seed=2"], "repeated"),
    (["ring.yaml", "seed"], "KEY=VALUE"),
    (["ring.yaml", "--ranks", "2"], "unknown option"),
    (["ring.yaml", "-np", "2"], "unknown option"),
    (["ring.yaml", "--member", "0"], "no sweep"),
    (["ring.yaml", "-o"], "needs a value"),
    (["ring.yaml", "--no-lock=false"], "takes no value"),
    (["ring.yaml", "initial.modes=[]", "grid.points=4"], "too few for 5 ranks"),
    (["absent.yaml"], "No such file"),
    (["."], "Is a directory"),
    ([], "give a case"),
])
def test_many_ranks_give_one_message_for_a_bad_command(heat, arguments, cause):
    assert cause in heat.error("run", *arguments, ranks=5 if "ranks" in cause else 2)


def test_memory_is_judged_here_unless_the_ranks_are_elsewhere(heat):
    assert "memory" in heat.error("check", "ring.yaml", "grid.points=1e12")
    assert "8.18 TB" in heat("check", "ring.yaml", "grid.points=1e12", "--ranks=1000").stdout


def test_a_users_own_case_file_is_never_replaced(heat):
    check(heat, CASE)
    assert "not written by Nacre" in heat.error("run", "case.yaml", "-o", ".")
    assert (heat.folder / "case.yaml").read_text() == CASE
