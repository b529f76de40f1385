"""Times a run with and without its optional diagnostics.

doc/output.md gives the method: make bench BENCH_ARGS=output
"""

import argparse

from harness import ROOT, in_scratch, processor_time, run_nacre

CASE = ROOT / "input" / "shell" / "speed.yaml"
PROBES = ", ".join(f"{{height: 0.{k + 1}, latitude: {10 * k}, longitude: {45 * k}}}"
                   for k in range(8))
FIELDS = ["output.fields=[all]"]
VOLUME = ["output.mean_3d=true"]
POINTS = [f"output.probes=[{PROBES}]"]
SLICES = ["output.slices=[{kind: sphere}, {kind: equator}, {kind: meridian}, {kind: zonal_mean}]"]
BALANCES = [f"output.{name}=true" for name in [
    "force_balance", "energy_transfer", "zonal_budget", "heat_transport", "scales"]]
STAGES = {"ars343": 4, "cnab2": 1}
CHOICES = {"none": [], "evolved": [*VOLUME, *POINTS, *SLICES], "balances": BALANCES,
           "all": [*FIELDS, *VOLUME, *POINTS, *SLICES, *BALANCES]}


def timed(folder, *overrides):
    return processor_time(run_nacre, folder, 1, CASE, *overrides)[0]


def compare(size, scheme, steps, choices, repeats):
    """A run of ten steps stands for the start and the closing files, which are paid once."""
    nr, lmax = size.split("x")
    common = [f"grid.nr={nr}", f"grid.lmax={lmax}", f"time.scheme={scheme}", "time.average_from=0"]
    rounds = [{(name, count): in_scratch(timed, *common, f"time.steps={count}", *CHOICES[name])
               for name in ["none", *choices] for count in (10, 10 + steps)}
              for _ in range(repeats)]
    least = {key: min(one[key] for one in rounds) for key in rounds[0]}
    plain = least["none", 10 + steps] - least["none", 10]
    for name in "none", *choices:
        stepping = least[name, 10 + steps] - least[name, 10]
        once = least[name, 10] - least["none", 10]
        print(f"{size:8} {scheme:7} {name:9} {1e3 * stepping / steps:8.2f} ms a step "
              f"{stepping / plain - 1:+7.1%}, and once {once:+.2f} s", flush=True)


def main(arguments):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--choices", nargs="+", default=list(CHOICES)[1:], choices=list(CHOICES))
    parser.add_argument("--sizes", nargs="+", default=["34x42", "50x85"], help="nr x lmax")
    parser.add_argument("--schemes", nargs="+", default=list(STAGES), choices=list(STAGES))
    parser.add_argument("--stages", type=int, default=1600, help="the length of a run")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args(arguments)
    for size in options.sizes:
        for scheme in options.schemes:
            steps = options.stages // STAGES[scheme]
            compare(size, scheme, steps, options.choices, options.repeats)
