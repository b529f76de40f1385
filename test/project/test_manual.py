"""The manual's commands, examples and links, and the shipped cases.

A page's `sh` and `python` blocks run in order, as typed in the checkout. Its `console` blocks take
too long for that, so their cases are checked instead. A `text` block is a pattern, or is output.
"""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("doc/*.md"))]
CASES = sorted(ROOT.glob("input/**/*.yaml"))


def named(path):
    return str(path.relative_to(ROOT))


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(), re.M | re.S)


def as_checks(block):
    """Each long run of a block as a `nacre check`, and each call of make as a rehearsal."""
    unmade = set()  # A check reads its inputs, so a run that needs an earlier one has none.
    for line in block.replace("\\\n", " ").splitlines():
        words = shlex.split(line.removeprefix("$ "), comments=True)
        if words[:1] == ["make"]:
            target = re.escape(next((word for word in words[1:] if "=" not in word), "all"))
            yield f"grep -q '^{target}:' {shlex.quote(str(ROOT / 'Makefile'))}"
        for k, word in enumerate(words):
            if word.endswith("nacre") and words[k + 1] == "run" or word.startswith("jobscripts/"):
                arguments = words[k + 1 + word.endswith("nacre"):]
                if "-o" in arguments:
                    del arguments[arguments.index("-o"):arguments.index("-o") + 2]
                if unmade.isdisjoint(argument.partition("=")[2] for argument in arguments):
                    yield shlex.join(["nacre", "check", *arguments, "--ranks", "1"])
                unmade.add(Path(arguments[0]).stem)


def as_script(language, block):
    assert language in ("sh", "console", "python", "yaml", "text", "c")
    if language == "console":
        return "\n".join(as_checks(block))
    if language == "python":
        return shlex.join([sys.executable, "-c", block])
    if language == "yaml" and re.search("^model:", block, re.M):
        name = re.match(r"# (\S+\.yaml)", block)  # A first line like this is the file's name.
        path = name[1] if name else "example.yaml"
        return f"printf %s {shlex.quote(block)} > {path}\nnacre check {path}"
    return block if language == "sh" else ""


def run_blocks(nacre, found):
    for name in "input", "jobscripts", "postprocess":
        (nacre.folder / name).symlink_to(ROOT / name)
    (nacre.folder / "build").symlink_to(Path(nacre.path).parent)
    script = "\n".join(as_script(*block) for block in found)
    path = os.pathsep.join([str(nacre.folder / "build"), str(ROOT / "postprocess"),
                            os.environ["PATH"]])
    environment = {**nacre.environment, "PATH": path, "PYTHON": sys.executable,
                   "PYTHONPATH": str(ROOT / "postprocess"), "MPLBACKEND": "agg"}
    done = subprocess.run(["bash", "-exo", "pipefail", "-c", script], cwd=nacre.folder, text=True,
                          env=environment, stdin=subprocess.DEVNULL, capture_output=True)
    assert done.returncode == 0, done.stderr[-2000:]


@pytest.mark.parametrize("page", PAGES, ids=named)
def test_examples_work(page, nacre):
    run_blocks(nacre, blocks(page))


@pytest.mark.verify
def test_the_tutorial_gives_its_figures(nacre):
    run_blocks(nacre, [(kind if "sbatch" in block else kind.replace("console", "sh"), block)
                       for kind, block in blocks(ROOT / "doc/tutorial.md")])
    results = nacre.summary("ocean")["results"]
    assert results["settled"] == results["resolved"] == 1
    assert results["nusselt_outer_mean"] == pytest.approx(1.174, abs=0.001)
    assert results["equatorial_jet_si"] == pytest.approx(0.016, abs=0.0005)
    assert results["flux_contrast"] == pytest.approx(-0.26, abs=0.01)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=named)
def test_links_and_paths_exist(page):
    text = page.read_text()
    for file, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (file, anchor)
    for path in re.findall(r"`((?:input|src|test|include|jobscripts)/[a-z0-9_/.*-]*)`", text):
        assert list(ROOT.glob(path.rstrip("/"))), path
    assert page == PAGES[0] or f"(doc/{page.name})" in PAGES[0].read_text()


@pytest.mark.parametrize("case", CASES, ids=named)
def test_a_shipped_case_is_valid(case, nacre):
    assert case.read_text().startswith("# ")
    if "\ndatabase:" in case.read_text():  # It is read last, and the user makes it first.
        assert "database: No such file" in nacre.error("check", case, "--ranks", 4)
    else:
        nacre("check", case, "--ranks", 4)


def test_the_citation_names_this_version(nacre):
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text())
    assert citation["version"] in nacre("--version").stdout.split()
