import json
from pathlib import Path

import numpy as np
import pytest
import trimesh

from drillkit.nav import Graph

TABLE = "name,x,y\nhall,0.5,0.5\na,0.5,2.5\nb,4.5,2.5\nstore,4.5,0.5\ncell,6.5,0.5\n"


@pytest.fixture
def nav(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("m.txt").write_text("..#..#.\n..#..#.\n.....#.\n")
    Path("w.csv").write_text(TABLE)
    run = cli("nav", "connect", "m.txt", "w.csv", "-o", "g")
    assert "5 waypoints, 6 edges" in run.out and "(cell)" in run.err
    return lambda line: cli("nav", *line.split())


def test_from_a_table_to_an_engine(nav):
    assert nav("route g --from 0.5,0.5 --to 4.5,0.5 --json").json["length"] == 8
    run = nav("check g m.txt --spawn hall --spot w.csv --spot 4,0,1 --json")
    found = [(each["kind"], each["reason"]) for each in run.json["faults"]]
    assert run.code == 1 and found == [("island", None), ("out of reach", "no way")]
    assert "spawn 'hall' cannot reach spawn 'cell'" in nav("check g --spawn hall --spawn cell").out

    assert nav("cover g m.txt --from a --threat hall --json").json["position"] == [4.5, 0, 2.5]
    assert nav("rate g m.txt").code == 0
    assert "(4.50, 0.00, 0.50), 6.00 away" in nav("cover g --from a --threat hall").out
    assert nav("cover g m.txt --from hall --target store --json").json["position"] == [4.5, 0, 2.5]
    assert nav("cover g --from cell --target store").code == 1

    assert nav("view g -o v.html --threat hall --from b --to store --json").json["files"] == [
        "v.html"
    ]
    assert nav("export g -o out/g.json --loader godot4").code == 0
    assert len(json.loads(Path("out/g.json").read_text())["ratings"]["firing_crouched"]) == 5


def test_a_gltf_level_holds_its_own_waypoints(nav):
    scene = trimesh.Scene(trimesh.creation.box(bounds=[(0, -1, 0), (9, 0, 9)]))
    for k in (1, 2):
        scene.graph.update(f"Waypoint.00{k}", translation=[3 * k, 1, 4])
    scene.export("level.glb")
    assert nav("connect level.glb -o h --by ray --json").json["edges"]["walk"] == 2
    assert np.allclose(Graph.load("h").positions, [(3, 0, 4), (6, 0, 4)])
    assert (nav("check h").code, nav("check h").out) == (0, "No faults.\n")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("connect m.txt -o h", "name a table"),
        ("connect m.txt w.csv -o w.csv", "would be lost"),
        ("check m.txt g", "not a drillkit graph"),
        ("check g --spawn hal", "did you mean 'hall'"),
        ("cover g --from a --threat hall", "no tactics"),
        ("cover g m.txt --from a", "--threat"),
        ("cover g m.txt --from 90,90 --threat a", "off the graph"),
        ("rate g m.txt -o m.txt", "would be lost"),
        ("view g -o v.png --from a", "both"),
        ("view g -o v.png --threat a", "needs the level"),
        ("export g -o g --format json", "would be lost"),
        ("export g -o g.glb --loader godot4", "reads JSON"),
        ("export g -o g.json --loader godot", "did you mean"),
    ],
)
def test_bad_input_writes_nothing(nav, line, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    run = nav(line)
    assert run.code == 2 and message in run.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
