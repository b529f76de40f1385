"""Checkpoints that an earlier release wrote. Never write one of them anew: add a migration."""

import shutil
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
MODELS = sorted(folder.name for folder in HERE.parents[1].glob("src/models/*"))


@pytest.mark.parametrize("model", MODELS)
def test_a_checkpoint_of_format_1_resumes(model, nacre):
    (nacre.folder / "out").mkdir()
    shutil.copy(HERE / f"format1/{model}.h5", nacre.folder / "out/checkpoint.h5")
    log = nacre("run", HERE / f"format1/{model}.yaml", "-o", "out", ranks=2).stdout
    assert "resuming from" in log and nacre.summary()["status"] == "finished"
