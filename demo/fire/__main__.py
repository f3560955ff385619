"""Remake the predictor, the calibration and the class's log from simulated play.

python -m drillkit.demo.fire demo/fire
"""

import sys
import tempfile
from pathlib import Path

from drillkit import read_events
from drillkit.demo.fire._simulated import simulate, write_log
from drillkit.learn import train
from drillkit.tutor import Drill, LearnerModel, responses_in

TRAINEES = 150


def remake(folder: Path) -> None:
    drill = Drill.load(folder / "fire.toml")
    with tempfile.TemporaryDirectory() as scratch:
        write_log(Path(scratch, "earlier.csv"), simulate(drill, TRAINEES, seed=1))
        log = read_events(Path(scratch, "earlier.csv"))
    train(log, kind="counts").save(folder / "fire.model")
    tutor = LearnerModel.fit(responses_in(log, drill), drill=drill)
    tutor.save(folder / "fire.calibration")
    write_log(folder / "class.csv", simulate(drill, 8, seed=8, sessions=2, rounds=4, tutor=tutor))


if __name__ == "__main__":
    if len(sys.argv) != 2 or not Path(sys.argv[1], "fire.toml").is_file():
        sys.exit("usage: python -m drillkit.demo.fire FOLDER, which holds fire.toml")
    remake(Path(sys.argv[1]))
