"""Has 3d-tiles-validator read a tree, and 3d-tiles-renderer fly through it in a real browser."""

import json
from itertools import pairwise

import three
from bakery import HERE, ROOT, Bakery, Checks, Point, run

SCENE = ROOT / "examples/sinkhole.toml"
VALIDATOR = HERE / "node_modules/.bin/3d-tiles-validator"
# From high above, down the shaft and along the cave. No view reaches the rim of the world.
WAY: list[Point] = [(8, 260, 8), (4, 120, 4), (0, 30, 0), (0, -12, 0), (5, -23, 2), (18, -26, 8), (40, -27, 10)]
FRAMES_A_LEG = 12


def is_installed() -> bool:
    return three.is_installed() and VALIDATOR.exists()


def checks(bakery: Bakery) -> Checks:
    folder, report = bakery.folder / "tree", bakery.folder / "validation.json"
    for place in [[], ["--latitude", "-24.7", "--longitude", "15.3", "--altitude", "600"]]:
        name = "on the globe" if place else "in its own space"
        run(bakery.dunebake, "bake", SCENE, "-o", f"{folder}/", "--3d-tiles", "--backend", "cpu", *place)
        run(VALIDATOR, "--tilesetFile", folder / "tileset.json", "--reportFile", report)
        found = json.loads(report.read_text())
        yield f"{name}: {found['numErrors']} errors, {found['numWarnings']} warnings", not found["numErrors"] + found["numWarnings"]

        picture = bakery.folder / "cave.png"
        seen = json.loads(run("node", HERE / "stream.mjs", three.chromium(), folder, "fly", json.dumps(flight()), picture))
        holes, mixed = [frame["background"] for frame in seen["frames"]], [frame["depths"] for frame in seen["frames"]]
        yield f"{name}: {sum(holes)} pixels of background in {len(holes)} frames", not any(holes)
        yield f"{name}: up to {max(map(len, mixed))} depths in one frame", max(map(len, mixed)) > 1
        yield f"{name}: {seen['withoutLeaves']['background']} without the leaves", seen["withoutLeaves"]["background"] > 0


def flight() -> list[tuple[Point, Point]]:
    """Each eye looks at the one that comes a leg later."""
    eyes = [
        tuple(a + (b - a) * step / FRAMES_A_LEG for a, b in zip(start, end))
        for start, end in pairwise(WAY)
        for step in range(FRAMES_A_LEG)
    ]
    return list(zip(eyes, eyes[FRAMES_A_LEG:]))
