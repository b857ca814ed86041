#!/usr/bin/env python3
"""Bakes examples/desert.toml for each engine, and has real importers load it.

    run.py DUNEBAKE [blender] [three] [godot3] [godot4] [bevy] [--keep FOLDER]

docs/engines/README.md says what to install. With no importer named, those that are missing are skipped.
"""

import argparse
import importlib.util
import json
import shutil
import struct
import subprocess
import sys
import tempfile
from array import array
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
SCENE = ROOT / "examples/desert.toml"
TILE, WALL = 128, 256
MINUTES = 60

Point = tuple[float, ...]
# What was checked, and whether it held.
Checks = Iterator[tuple[str, bool]]


def run(*command: str | Path, timeout: int = 5 * MINUTES) -> str:
    done = subprocess.run(command, capture_output=True, text=True, timeout=timeout, check=False)
    if done.returncode:
        raise SystemExit(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


@dataclass
class Bake:
    path: Path
    report: dict[str, Any]

    def triangles(self, level: int) -> int:
        return self.report["levels"][level]["triangles"]


class Bakery:
    def __init__(self, dunebake: Path, folder: Path) -> None:
        self.dunebake, self.folder = dunebake, folder
        self.plain = self.bake("plain.glb")
        self.summit = max(first_level_points(self.plain.path), key=lambda point: point[1])

    def bake(self, name: str, *flags: str) -> Bake:
        path, report = self.folder / name, self.folder / "report.json"
        run(self.dunebake, "bake", SCENE, "--backend", "cpu", "-o", path, "--report", report, *flags)
        return Bake(path, json.loads(report.read_text()))

    def check_surface(self, name: str, numbers: list[float], expected: int, error: float = 0.2) -> Checks:
        """`numbers` are the corners of counter-clockwise triangles, in glTF's space."""
        points = list(zip(*[iter(numbers)] * 3, strict=True))
        triangles = list(zip(*[iter(points)] * 3, strict=True))
        yield f"{name}: {len(triangles)} triangles of {expected}", len(triangles) == expected

        # The summit is far from both axes, so a mirrored or turned import misses it.
        summit = max(points, key=lambda point: point[1])
        is_near = all(abs(a - b) < 4 + 10 * error for a, b in zip(summit, self.summit, strict=True))
        yield f"{name}: the summit is at {[round(x, 1) for x in summit]}", is_near
        cover = sum((b[2] - a[2]) * (c[0] - a[0]) - (b[0] - a[0]) * (c[2] - a[2]) for a, b, c in triangles) / 2
        yield f"{name}: {cover / (2 * WALL) ** 2:.3f} layers face up", abs(cover / (2 * WALL) ** 2 - 1) < 1e-3

        edges = Counter(edge for a, b, c in triangles for edge in [(a, b), (b, c), (c, a)])
        faults = sum(count > 1 or not (edges[b, a] or is_on_wall(a, b)) for (a, b), count in edges.items())
        yield f"{name}: {faults} open or doubled edges", faults == 0


def is_on_wall(a: Point, b: Point) -> bool:
    return any(abs(abs(a[axis]) - WALL) < 1e-3 and abs(a[axis] - b[axis]) < 1e-3 for axis in (0, 2))


def first_level_points(path: Path) -> Iterator[Point]:
    data = path.read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    document, buffer = json.loads(data[20 : 20 + length]), data[28 + length :]
    for node in document["scenes"][0]["nodes"]:
        primitive = document["meshes"][document["nodes"][node]["mesh"]]["primitives"][0]
        view = document["bufferViews"][document["accessors"][primitive["attributes"]["POSITION"]]["bufferView"]]
        yield from struct.iter_unpack("<3f", buffer[view["byteOffset"] :][: view["byteLength"]])


def blender(bakery: Bakery) -> Checks:
    for name, flags in [("blender.glb", ["--collider", "0.5"]), ("blender maps.gltf", ["--texture-size", "128"])]:
        bake = bakery.bake(name, "--engine", "blender", *flags)
        run(sys.executable, HERE / "blender.py", bake.path, bakery.folder / "seen.json")
        seen = json.loads((bakery.folder / "seen.json").read_text())
        yield from bakery.check_surface(f"{seen['version']}, {name}", seen["corners"], bake.triangles(0))
        is_shaded = seen["images"] == 3 * bake.report["tiles"] if "maps" in name else "Color" in seen["attributes"]
        yield (
            f"{name}: {seen['images']} images, and {seen['attributes']}",
            is_shaded and "_WEIGHTS_0" in seen["attributes"],
        )


def three(bakery: Bakery) -> Checks:
    web = bakery.bake("web.glb", "--engine", "web")
    ratio = bakery.plain.path.stat().st_size / web.path.stat().st_size
    yield f"web is {ratio:.2f} times smaller than the plain file", ratio >= 4
    run(bakery.dunebake, "shader", SCENE, "--lang", "glsl", "-o", bakery.folder / "field.glsl")
    textured = bakery.bake("web-maps.gltf", "--engine", "web", "--texture-size", "256")
    for bake in [bakery.plain, web, textured]:
        seen = json.loads(run("node", HERE / "three.mjs", shutil.which("chromium") or "", bake.path))
        name = f"r{seen['version']}, {bake.path.name}"
        expected = 1 if bake is bakery.plain else len(bake.report["levels"])
        yield f"{name}: {len(seen['scenes'])} scenes", len(seen["scenes"]) == expected
        yield f"{name}: the renderer drew {seen['drawn']} triangles", seen["drawn"] == bake.triangles(0)
        for level, corners in enumerate(seen["scenes"]):
            error = bake.report["levels"][level]["error"]
            yield from bakery.check_surface(f"{name}, level {level}", corners, bake.triangles(level), error)
        if bake is bakery.plain:
            on, above = seen["field"]
            yield f"the GLSL in WebGL 2 is within {on:.4f} of 0 at level 0's vertices", on < 0.05
            yield f"and at least {above:.4f} a tenth of a metre out along its normal", above > 0


def godot(bakery: Bakery, version: int) -> Checks:
    project = bakery.folder / f"godot{version}"
    (project / "levels").mkdir(parents=True, exist_ok=True)
    (project / "project.godot").write_text(f"config_version={version + 1}\n")
    bake = bakery.bake(f"{project.name}/levels/desert.glb", "--engine", "godot", "--collider", "0.3")
    steps = [step / 4 for step in range(-4 * WALL + 1, 4 * WALL, 7)]
    across = [border + step / 4 for border in range(TILE - WALL, WALL, TILE) for step in range(-4, 5)]
    rays = [ray for a in across for b in steps + across for ray in [(a, b), (b, a)]]
    (project / "rays.json").write_text(json.dumps(rays))
    shutil.copy(HERE / f"godot{version}.gd", project / "check.gd")
    if version == 3:
        import_with_godot3(project)
        run("godot3-server", "--path", project, "--script", "check.gd")
    else:
        run(godot4() or "", "--headless", "--path", project, "--import")
        run(godot4() or "", "--headless", "--path", project, "--script", "check.gd")

    seen = json.loads((project / "seen.json").read_text())
    surfaces = {name: array("f", (project / f"{name}.bin").read_bytes()).tolist() for name in sorted(seen["surfaces"])}
    collider = surfaces.pop("collider")
    name, expected = seen["version"], 1 if version == 3 else len(bake.report["levels"])
    yield f"{name}: levels {list(surfaces)}", len(surfaces) == expected
    for level, corners in enumerate(surfaces.values()):
        error = bake.report["levels"][level]["error"]
        yield from bakery.check_surface(f"{name}, level {level}", corners, bake.triangles(level), error)
    for ranges in seen.get("ranges", {}).values():
        yield f"{name}: ranges {ranges}", [0, *(far for _, far in ranges)] == [*(near for near, _ in ranges), 0]
    yield f"{name}: the material shows the vertices' colours", seen["has_colours"]
    yield from bakery.check_surface(f"{name}, collider", collider, bake.report["collider"]["triangles"], 0.3)
    yield f"{name}: {seen['hits']} of {len(rays)} rays across tile borders hit", seen["hits"] == len(rays)
    again = bakery.bake(f"{project.name}/levels/desert.glb", "--engine", "godot")
    yield f"{name}: a second bake accepts the settings that Godot wrote", not again.report["warnings"]


def import_with_godot3(project: Path) -> None:
    """It has no command for that, so a plugin quits the editor once the scene is there."""
    plugin = project / "addons/quit"
    plugin.mkdir(parents=True, exist_ok=True)
    shutil.copy(HERE / "godot3_quit.gd", plugin / "quit.gd")
    about = "".join(f'{key}=""\n' for key in ["name", "description", "author", "version"])
    (plugin / "plugin.cfg").write_text(f'[plugin]\n{about}script="quit.gd"\n')
    with (project / "project.godot").open("a") as settings:
        settings.write('[editor_plugins]\nenabled=PoolStringArray("quit")\n')
    run("xvfb-run", "-a", "godot3", "--editor", "--audio-driver", "Dummy", "--path", project)


def godot4() -> str | None:
    found = filter(None, map(shutil.which, ["godot4", "godot"]))
    return next((path for path in found if run(path, "--headless", "--version").startswith("4.")), None)


def bevy(bakery: Bakery) -> Checks:
    example, report = ROOT / "examples/bevy-level", bakery.folder / "report.json"
    scene = example / "assets/level.toml"
    run(bakery.dunebake, "bake", scene, "--backend", "cpu", "-o", bakery.folder / "bevy.glb", "--report", report)
    levels = json.loads(report.read_text())["levels"]
    lines = run("cargo", "run", "--manifest-path", example / "Cargo.toml", timeout=60 * MINUTES).splitlines()
    for line, level in zip(lines, [0, None, 2], strict=True):
        tiles = [name.partition("_lod")[0] for name in line.split() if name.startswith("tile_")]
        has_count = level is None or f" {levels[level]['triangles']} triangles" in line
        yield line, has_count and len(tiles) == len(set(tiles)) == 4


# What each needs, and its checks.
IMPORTERS: dict[str, tuple[Callable[[], object], Callable[[Bakery], Checks]]] = {
    "blender": (lambda: importlib.util.find_spec("bpy"), blender),
    "three": (lambda: shutil.which("chromium") and (HERE / "node_modules/three").is_dir(), three),
    "godot3": (lambda: all(map(shutil.which, ["godot3", "godot3-server", "xvfb-run"])), lambda it: godot(it, 3)),
    "godot4": (godot4, lambda it: godot(it, 4)),
    "bevy": (lambda: shutil.which("cargo"), bevy),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dunebake", type=Path)
    parser.add_argument("importers", nargs="*")
    parser.add_argument("--keep", type=Path, help="a new folder for the bakes, and for three.js's pictures of them")
    arguments = parser.parse_args()
    if unknown := set(arguments.importers) - IMPORTERS.keys():
        parser.error(f"there is no importer {unknown.pop()}")

    failures = 0
    with tempfile.TemporaryDirectory() as temporary:
        if arguments.keep:
            arguments.keep.mkdir()
        bakery = Bakery(arguments.dunebake.resolve(), (arguments.keep or Path(temporary)).resolve())
        for name in arguments.importers or IMPORTERS:
            is_installed, checks = IMPORTERS[name]
            if not is_installed():
                print(f"skipped {name}: it is not installed")
                failures += bool(arguments.importers)
                continue
            for check, has_held in checks(bakery):
                print("ok     " if has_held else "FAILED ", f"{name}: {check}", flush=True)
                failures += not has_held
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
