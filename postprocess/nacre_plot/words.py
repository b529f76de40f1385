"""Labels, and the lines that say how far a picture can be trusted."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any

from .files import File
from .folders import Run, Sweep

SYMBOLS = {"nu": "ν", "Delta ": "Δ", "^2": "²", "^3": "³", "^4": "⁴", "sqrt": "√",
           "rho mu eta ": "ρμη", "rho ": "ρ", "Omega": "Ω"}
MODEL_SPEEDS = ["speed_si", "equatorial_jet_si", "zonal_flow_max_si", "radial_flow_max_si"]
FAILURES = {"resolved": "NOT resolved", "settled": "NOT settled", "converged": "NOT converged",
            "fits": "does NOT fit the data"}


def printable(text: object) -> str:
    """File names need not be valid UTF-8."""
    return str(text).encode(errors="replace").decode()


def plain(text: object) -> str:
    """A user's text, such that Matplotlib does not take it for mathematics."""
    return printable(text).replace("$", r"\$")


def label(name: str, units: str = "1") -> str:
    for word, symbol in SYMBOLS.items():
        units = units.replace(word, symbol)
    bare = re.sub(r"_si$|_(km|mm_per_year)(?=_|$)", "", name)
    words = name if name.startswith(("u_", "B_", "b_")) else bare.replace("_", " ")
    if units == "m/s" and name.endswith("_si"):  # A moon's own flow is far slower.
        words = f"model's {words}"
    return plain(words if units == "1" else f"{words} ({units})")


def owned(formula: str) -> str:
    """Says so if it has a speed in m/s, which is not the moon's."""
    return f"model's {formula}" if any(speed in formula for speed in MODEL_SPEEDS) else formula


def value_text(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, (int, float)):
        return plain(value)
    if value == 0 or 1e-2 <= abs(value) < 1e4:
        return f"{value:.6g}"
    mantissa, _, exponent = f"{value:.5e}".partition("e")
    text = f"{float(mantissa):g}e{int(exponent)}" if exponent else mantissa
    is_round = float(text) == value and len(text) < len(str(value))
    return str(value) if isinstance(value, int) and not is_round else text


def settings_text(settings: dict[str, Any], separator: str = ", ") -> str:
    return separator.join(f"{plain(key.removeprefix('physics.'))} = {value_text(value)}"
                          for key, value in settings.items())


def when(file: File) -> str:
    """The moment of a snapshot, or the window of a mean."""
    time = file.attributes["time"]
    if "average_from" in file.attributes:
        end = file.attributes.get("average_to", time)
        return f"mean over t = {file.attributes['average_from']:.3g} to {end:.3g}"
    return f"t = {time:.4g}"


def doubts(run: Run) -> list[str]:
    """Reasons not to rely on a run."""
    state = {"failed": ["FAILED"], "stopped": ["unfinished"]}.get(run.status, [])
    return state + [words for goal, words in FAILURES.items() if run.results.get(goal) == 0]


def verdict(source: Run | Sweep) -> tuple[str, bool]:
    """A line on the state and the verdicts, and whether it is a warning."""
    runs = [source] if isinstance(source, Run) else list(source.members.values())
    warning = any(doubts(run) for run in runs)
    counts = Counter("finished" for run in runs if run.status == "finished")
    counts.update(doubt for run in runs for doubt in doubts(run))
    counts.update(goal for run in runs for goal in ("resolved", "settled")
                  if run.results.get(goal) == 1)
    if isinstance(source, Run):
        return ", ".join(counts) + (f": {plain(source.message)}" if source.message else ""), warning
    counts.update(["not started"] * (source.size - len(runs)))
    states = ", ".join(f"{count} {state}" for state, count in counts.items())
    return f"Of {source.size} members: {states}", warning or "not started" in counts
