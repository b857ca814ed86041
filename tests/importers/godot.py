"""Has Godot 3 and Godot 4 import bakes, collide with them and draw them."""

import json
import math
import shutil
import subprocess
from array import array
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pictures
from bakery import HERE, MINUTES, TILE, WALL, Bakery, Checks, Point, run
from pictures import VIEWS, Pixels, View

RENDERERS = ["forward_plus", "mobile", "gl_compatibility"]
# Godot's pictures end at 1, and the preview's tone curve does not.
EXPOSURE = 0.5
# Within a pixel. Like `render`, a picture is the mean of four.
SAMPLES = [(-0.125, -0.375), (0.375, -0.125), (0.125, 0.375), (-0.375, 0.125)]
NEAR = 0.25
GRAVITY = 9.8
FRICTIONS = {'thin "ice"/%s': 0.1, "rock": 0.6}
YARD = "[bake]\nvoxel = 0.25\nlods = 2\ntile = 8\nbounds = [[-8, -2, -8], [8, 2, 8]]\n" + "".join(
    f"[material.{json.dumps(name)}]\nfriction = {friction}\n"
    f'[[shape]]\ntype = "box"\nsize = [7, 1, 14]\nposition = [{x}, -0.5, 0]\nmaterial = {json.dumps(name)}\n'
    for x, (name, friction) in zip([-3.5, 3.5], FRICTIONS.items(), strict=True)
)
STONE = '[bake]\nvoxel = 0.1\nlods = 2\n[[shape]]\ntype = "sphere"\nradius = 1\nmaterial = "rock"\n'


def has_godot3() -> bool:
    return all(map(shutil.which, ["godot3", "godot3-server", "xvfb-run"]))


def find_godot4() -> str | None:
    found = filter(None, map(shutil.which, ["godot4", "godot"]))
    return next((path for path in found if run(path, "--headless", "--version").startswith("4.")), None)


def godot3(bakery: Bakery) -> Checks:
    yield from terrain(Project(bakery, 3, "terrain"))
    yield from play(Project(bakery, 3, "play"))
    yield from tile_set(Project(bakery, 3, "tiles"))
    yield from colours(Project(bakery, 3, "colours"), ["GLES3"])


def godot4(bakery: Bakery) -> Checks:
    yield from terrain(Project(bakery, 4, "terrain"))
    yield from play(Project(bakery, 4, "play"))
    yield from tile_set(Project(bakery, 4, "tiles"))
    yield from colours(Project(bakery, 4, "colours"), RENDERERS)
    yield from look(Project(bakery, 4, "look"))


class Project:
    def __init__(self, bakery: Bakery, version: int, name: str) -> None:
        self.bakery, self.version, self.folder = bakery, version, bakery.folder / f"godot{version}-{name}"
        self.editor = "godot3" if version == 3 else find_godot4() or ""
        (self.folder / "levels").mkdir(parents=True)
        settings = f"config_version={version + 1}\n"
        if version == 3:
            # It has no command to import, so a plugin quits the editor when that is done.
            plugin = self.folder / "addons/quit"
            plugin.mkdir(parents=True)
            shutil.copy(HERE / "godot3_quit.gd", plugin / "quit.gd")
            about = "".join(f'{key}=""\n' for key in ["name", "description", "author", "version"])
            (plugin / "plugin.cfg").write_text(f'[plugin]\n{about}script="quit.gd"\n')
            settings += '[editor_plugins]\nenabled=PoolStringArray("quit")\n'
            # In Bullet a sliding box catches on the edges between triangles.
            settings += '[physics]\n3d/physics_engine="GodotPhysics"\n'
        (self.folder / "project.godot").write_text(settings)

    def bake(self, scene: Path | str, name: str, *flags: str) -> None:
        """`scene` is a file, or its text."""
        if isinstance(scene, str):
            text, scene = scene, self.folder / "scene.toml"
            scene.write_text(text)
        output = f"{self.folder}/levels/{name}"
        run(self.bakery.dunebake, "bake", scene, "--backend", "cpu", "--engine", "godot", "-o", output, *flags)

    def import_all(self) -> None:
        if self.version == 3:
            bakes = [f"res://{path.relative_to(self.folder)}" for path in self.folder.rglob("*.glb")]
            self.start(["xvfb-run", "-a", self.editor, "--editor"], bakes=bakes)
        else:
            self.start([self.editor, "--headless", "--import"])

    def probe(self, scene: str, rays: Sequence[Point] = (), boxes: Sequence[Point] = ()) -> dict[str, Any]:
        program = ["godot3-server"] if self.version == 3 else [self.editor, "--headless"]
        script = HERE / f"godot{self.version}.gd"
        self.start([*program, "--script", script], scene=f"res://levels/{scene}", rays=rays, boxes=boxes)
        return json.loads((self.folder / "seen.json").read_text())

    def draw(self, views: list[View], renderer: str) -> list[Pixels]:
        # Compatibility applies an exposure twice to the sky's light, so lights are dimmed instead.
        # That would waste one of Mobile's ten bits.
        exposure, dimming = (EXPOSURE, 1) if renderer == "mobile" else (1, EXPOSURE)
        shots = []
        for view in views:
            daylight = pictures.daylight(self.bakery.dunebake, pictures.stage(view.scene, self.bakery.folder))
            shot = {"scene": f"res://levels/{view.scene}.glb", "eye": view.eye, "target": view.target}
            shot |= {"toLight": daylight["toLight"], "light": [dimming * part for part in daylight["light"]]}
            shot |= {"sky": (dimming * sky(daylight)).ravel().tolist(), "path": f"{self.folder}/{view}"}
            shots.append(shot)
        choice = "--video-driver" if self.version == 3 else "--rendering-method"
        script = HERE / f"godot{self.version}_pictures.gd"
        command = ["xvfb-run", "-a", self.editor, choice, renderer, "--script", script]
        height = 2 * NEAR * math.tan(math.radians(pictures.FOV) / 2)
        shifts = (np.array(SAMPLES) * height / pictures.SIZE[1]).tolist()
        self.start(command, shots=shots, size=pictures.SIZE, near=NEAR, height=height, shifts=shifts, exposure=exposure)
        return [develop(shot["path"]) for shot in shots]

    def start(self, command: Sequence[str | Path], **task: Any) -> None:
        """Godot exits with 0 after an error in a script or a shader, and falls back on another renderer."""
        (self.folder / "task.json").write_text(json.dumps(task))
        command = [*command, "--audio-driver", "Dummy", "--path", self.folder]
        done = subprocess.run(command, capture_output=True, text=True, timeout=20 * MINUTES, check=False)
        output = done.stdout + done.stderr
        faults = ["SCRIPT ERROR"] if self.version == 3 else ["ERROR", "switching to"]
        if done.returncode or any(fault in output for fault in faults):
            raise SystemExit(f"Godot failed:\n{output}")


def develop(stem: str) -> Pixels:
    shown = np.array([pictures.read(Path(f"{stem}.{sample}.png")) for sample in range(len(SAMPLES))]) / 255
    light = np.where(shown < 0.04045, shown / 12.92, ((shown + 0.055) / 1.055) ** 2.4)
    return pictures.displayed(light / EXPOSURE).mean(0)


def sky(daylight: dict[str, Any]) -> Pixels:
    """A panorama that sheds the preview's ambient light. A matte surface keeps 2/3 of odd terms, and 1/4 of squares."""
    down, around = np.pi * (np.mgrid[0:32, 0:64] + 0.5) / 32
    ways = np.dstack([np.sin(down) * np.sin(around), np.cos(down), -np.sin(down) * np.cos(around)])
    front, back = pictures.ambient(daylight, ways), pictures.ambient(daylight, -ways)
    mean = pictures.ambient(daylight, np.vstack([np.eye(3), -np.eye(3)])).mean(0)
    return np.maximum(mean + 0.75 * (front - back) + 4 * ((front + back) / 2 - mean), 0)


def terrain(project: Project) -> Checks:
    bakery, path = project.bakery, f"{project.folder.name}/levels/desert.glb"
    bake = bakery.bake(path, "--engine", "godot", "--collider", "0.3")
    steps = [step / 4 for step in range(-4 * WALL + 1, 4 * WALL, 7)]
    across = [border + step / 4 for border in range(TILE - WALL, WALL, TILE) for step in range(-4, 5)]
    rays = [ray for a in across for b in steps + across for ray in [(a, b), (b, a)]]
    project.import_all()
    seen = project.probe("desert.glb", rays)

    files = {name: project.folder / f"{name}.bin" for name in sorted(seen["surfaces"])}
    surfaces = {name: array("f", file.read_bytes()).tolist() for name, file in files.items()}
    collider = surfaces.pop("collider")
    name, expected = seen["version"], 1 if project.version == 3 else len(bake.report["levels"])
    yield f"{name}: levels {list(surfaces)}", len(surfaces) == expected
    for level, corners in enumerate(surfaces.values()):
        error = bake.report["levels"][level]["error"]
        yield from bakery.check_surface(f"level {level}", corners, bake.triangles(level), error)
    if project.version == 4:
        tiles = seen["ranges"].values()
        joined = sum([0, *(far for _, far in ranges)] == [*(near for near, _ in ranges), 0] for ranges in tiles)
        yield f"the ranges of {joined} tiles follow on each other", joined == bake.report["tiles"]
        yield f"the levels are drawn with {set(seen['looks'])}", set(seen["looks"]) == {"desert.look.gdshader"}
    yield from bakery.check_surface("collider", collider, bake.report["collider"]["triangles"], 0.3)
    hits = sum(hit is not None for hit in seen["hits"])
    yield f"{hits} of {len(rays)} rays across tile borders hit", hits == len(rays)
    again = bakery.bake(path, "--engine", "godot")
    yield "a second bake accepts the settings that Godot wrote", not again.report["warnings"]


def play(project: Project) -> Checks:
    # One tile, so that a collider has both materials.
    project.bake(YARD.replace("tile = 8\n", ""), "yard.glb")
    project.bake(STONE, "stone.glb", "--name", "old-stone_2", "--convex")
    project.bake(STONE, "mapped.glb", "--texture-size", "64")
    project.import_all()

    places = [(-4, -5), (4, -5)]
    seen = project.probe("yard.glb", places, places)
    yield f"rays hit {seen['hits']}", seen["hits"] == list(FRICTIONS)
    for slowing, friction in zip(seen["slowing"], FRICTIONS.values(), strict=True):
        felt = slowing / GRAVITY
        yield f"a sliding box feels a friction of {felt:.2f}, for {friction}", abs(felt / friction - 1) < 0.2
    seen = project.probe("stone.glb", [(0, 0), (2, 0)])
    is_convex = all(shape.startswith("Convex") for shape in seen["shapes"])
    yield f"a convex prop has {seen['shapes']}", is_convex and seen["hits"] == ["rock", None]
    if project.version == 4:
        yield f"its levels are {seen['ranges']}", len(seen["ranges"]["old-stone_2"]) == 2
        maps = project.probe("mapped.glb")["looks"]
        yield f"textured levels have {maps}", len({name for name in maps if name.endswith(".png")}) == 2


def tile_set(project: Project) -> Checks:
    halved = YARD.replace("[8, 2, 8]", "[-0.5, 2, 8]")
    for scene, expected in [(YARD, list(FRICTIONS)), (halved, [next(iter(FRICTIONS)), None])]:
        project.bake(scene, "yard/")
        project.import_all()
        seen = project.probe("yard/tiles.tscn", [(-4, -5), (4, 5)])
        tiles, settings = (list(project.folder.glob(f"levels/yard/*.{kind}")) for kind in ["glb", "glb.import"])
        is_whole = len(seen["shapes"]) >= len(tiles) and seen["hits"] == expected
        yield f"in tiles.tscn of {len(tiles)} tiles, rays hit {seen['hits']}", is_whole
        yield f"they have {len(settings)} .import files", len(settings) == len(tiles)
        if project.version == 4:
            yield f"they are drawn with {set(seen['looks'])}", set(seen["looks"]) == {"look.gdshader"}


def colours(project: Project, renderers: list[str]) -> Checks:
    """With no shader, against the preview of a plain file."""
    dunebake, folder = project.bakery.dunebake, project.bakery.folder
    view = next(view for view in VIEWS if view.scene == "sampler")
    project.bake(pictures.stage(view.scene, folder), f"{view.scene}.glb")
    for path in project.folder.glob("levels/*.look.*"):
        path.unlink()
    project.import_all()
    plain = pictures.render(dunebake, view, folder, "plain", "--view", "mesh")
    for renderer in renderers:
        (picture,) = project.draw([view], renderer)
        check, has_held = pictures.compare(dunebake, view, folder, f"godot-{renderer}-plain", picture, plain)
        yield f"{renderer}, vertex colours, {check}", has_held


def look(project: Project) -> Checks:
    dunebake, folder = project.bakery.dunebake, project.bakery.folder
    for scene in {view.scene for view in VIEWS}:
        project.bake(pictures.stage(scene, folder), f"{scene}.glb", "--no-collider")
    project.import_all()
    for renderer in RENDERERS:
        for view, picture in zip(VIEWS, project.draw(VIEWS, renderer), strict=True):
            check, has_held = pictures.compare(dunebake, view, folder, f"godot-{renderer}", picture)
            yield f"{renderer}, {check}", has_held
