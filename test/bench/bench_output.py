"""Times a run with and without its optional diagnostics.

doc/output.md gives the method: make bench BENCH_ARGS=output
"""

import argparse
import resource

from harness import ROOT, in_scratch, run_nacre

CASE = ROOT / "input" / "shell" / "speed.yaml"
PROBES = ", ".join(f"{{height: 0.{k + 1}, latitude: {10 * k}, longitude: {45 * k}}}"
                   for k in range(8))
MEANS = ["output.fields=[all]"]
VOLUME = [*MEANS, "output.mean_3d=true"]
POINTS = [f"output.probes=[{PROBES}]", "output.probe_fields=[evolved, vorticity, helicity]"]
SLICES = ["output.slices=[" + ", ".join(
    f"{{kind: {kind}, fields: [evolved, vorticity_z, helicity, pressure]}}"
    for kind in ["sphere", "equator", "meridian", "zonal_mean"]) + "]"]
BALANCES = [f"output.{name}=true" for name in [
    "force_balance", "energy_transfer", "zonal_budget", "heat_transport", "scales"]]
CHOICES = {"none": [], "means": MEANS, "volume": VOLUME, "probes": POINTS, "slices": SLICES,
           "pressure-probes": [POINTS[0], "output.probe_fields=[all]"],
           "fields": [*VOLUME, *POINTS, *SLICES], "balances": BALANCES,
           "all": [*VOLUME, *POINTS, *SLICES, *BALANCES]}


def processor_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(folder, *overrides):
    before = processor_seconds()
    run_nacre(folder, 1, CASE, *overrides)
    return processor_seconds() - before


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("choices", nargs="*", default=list(CHOICES)[1:], help=" ".join(CHOICES))
    parser.add_argument("--size", default="34x42", help="nr x lmax")
    parser.add_argument("--steps", type=int, default=1000)
    parser.add_argument("--scheme", default="ars343")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    nr, lmax = options.size.split("x")
    common = [f"grid.nr={nr}", f"grid.lmax={lmax}", f"time.steps={options.steps}",
              f"time.scheme={options.scheme}"]
    rounds = [{name: in_scratch(timed, *common, *CHOICES[name])
               for name in ["none", *options.choices]} for _ in range(options.repeats)]
    least = {name: min(one[name] for one in rounds) for name in rounds[0]}
    for name, seconds in least.items():
        print(f"{name:16} {seconds:8.2f} s  {seconds / least['none'] - 1:+7.1%}")


if __name__ == "__main__":
    main()
