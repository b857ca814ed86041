"""Builds examples/bevy-level, and has Bevy draw bakes with their companions. It needs a Vulkan driver."""

import json
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pictures
from bakery import MINUTES, ROOT, Checks, run
from pictures import Pixels, View

EXAMPLE = ROOT / "examples/bevy-level"
STILL = np.eye(4)


@dataclass(frozen=True)
class Shot:
    view: View
    # Paths in the folder, each with its matrix.
    bakes: Sequence[tuple[str, Pixels]]
    # Moves the bakes, the camera and the lights alike.
    motion: Pixels | None = None
    has_effects: bool = False


@dataclass
class Seen:
    picture: Pixels
    # Name and triangles.
    drawn: list[tuple[str, int]]
    # Material, friction, whether it is convex, and triangles.
    colliders: list[tuple[str, float | None, bool, int]]


class Studio:
    def __init__(self, dunebake: Path, folder: Path) -> None:
        self.dunebake, self.folder = dunebake, folder
        self.complaints: list[str] = []

    def cargo(self, program: str, argument: Path) -> list[str]:
        command = ["cargo", "run", "--quiet", "--manifest-path", EXAMPLE / "Cargo.toml", "--bin", program, argument]
        done = subprocess.run(command, capture_output=True, text=True, timeout=60 * MINUTES, check=False)
        if done.returncode:
            raise SystemExit(f"{program} failed:\n{done.stderr}")
        logged = [line for line in done.stderr.splitlines() if "WARN" in line or "ERROR" in line]
        self.complaints += [line for line in logged if "software rendering" not in line]
        return done.stdout.splitlines()

    def bake(self, scene: Path, name: str, *flags: str) -> dict[str, Any]:
        report = self.folder / "report.json"
        flags += ("--backend", "cpu", "--engine", "bevy", "-o", f"{self.folder}/{name}")
        run(self.dunebake, "bake", scene, "--report", report, *flags)
        return json.loads(report.read_text())

    def shoot(self, *shots: Shot) -> list[Seen]:
        """All in one run of one game."""
        orders = [self.order(shot, self.folder / f"shot{number}") for number, shot in enumerate(shots)]
        (self.folder / "shots.json").write_text(json.dumps(orders))
        lines = self.cargo("check", self.folder)
        lights = (np.fromfile(order["picture"], np.float16).reshape(*pictures.SIZE[::-1], 4) for order in orders)
        shown = (pictures.displayed(light[..., :3].astype(float)) for light in lights)
        return [Seen(picture, **json.loads(line)) for picture, line in zip(shown, lines, strict=True)]

    def order(self, shot: Shot, stem: Path) -> dict[str, Any]:
        motion = STILL if shot.motion is None else shot.motion
        turn = motion[:3, :3] / np.linalg.norm(motion[:3, 0])
        daylight = pictures.daylight(self.dunebake, pictures.stage(shot.view.scene, self.folder))
        sky = pictures.ambient(daylight, cube_normals() @ turn)
        np.insert(sky, 3, 1, axis=-1).astype(np.float16).tofile(f"{stem}.sky")
        return {
            "picture": f"{stem}.rgba",
            "size": pictures.SIZE,
            "fov": pictures.FOV,
            "eye": (motion @ [*shot.view.eye, 1])[:3].tolist(),
            "target": (motion @ [*shot.view.target, 1])[:3].tolist(),
            "bakes": [(path, (motion @ place).T.ravel().tolist()) for path, place in shot.bakes],
            "to_light": (turn @ daylight["toLight"]).tolist(),
            "light": daylight["light"],
            "sky": f"{stem}.sky",
            "has_effects": shot.has_effects,
        }


def cube_normals() -> Pixels:
    """For each texel of a cube map, which Bevy mirrors in Z."""
    v, u = (np.mgrid[0:16, 0:16] + 0.5) / 8 - 1
    one = np.ones_like(u)
    faces = [(one, -v, u), (-one, -v, -u), (u, one, -v), (u, -one, v), (u, -v, -one), (-u, -v, one)]
    directions = np.array([np.dstack(face) for face in faces])
    return directions / np.linalg.norm(directions, axis=-1, keepdims=True)


def alone(view: View, name: str = "") -> Shot:
    return Shot(view, [(name or f"{view.scene}.glb", STILL)])


def example(studio: Studio) -> Checks:
    lines = studio.cargo("bevy-level", studio.folder / "example.png")
    red, _, blue = pictures.read(studio.folder / "example.png").T
    yield f"the example's picture is {(red > blue).mean():.0%} sand and rock", 0.5 < (red > blue).mean() < 0.9
    grains = ((red > 250) & (blue > 200)).sum()
    yield f"{grains} of its pixels glitter", 50 < grains < 5000
    grips = {line.partition(" has ")[2] for line in lines}
    expected = {"sand, with a friction of None", "rock, with a friction of Some(0.9)"}
    yield f"its colliders are {sorted(grips)}", grips == expected


def levels_and_colliders(studio: Studio) -> Checks:
    report = studio.bake(EXAMPLE / "assets/level.toml", "dunes.glb", "--collider", "0.2")
    ball = studio.folder / "ball.toml"
    ball.write_text('[bake]\nvoxel = 0.125\nlods = 1\n[[shape]]\ntype = "sphere"\nradius = 1\nmaterial = "rock"\n')
    studio.bake(ball, "ball.glb", "--convex", "--name", "ball")
    above = [View("level", "above", (0, height, 1), (0, 0, 0)) for height in [10, 250, 2000]]
    *seen, prop = studio.shoot(*(alone(view, "dunes.glb") for view in above), alone(above[0], "ball.glb"))
    for it, level in zip(seen, [0, None, 2], strict=True):
        tiles = {name.partition("_lod")[0] for name, _ in it.drawn}
        has_count = level is None or sum(count for _, count in it.drawn) == report["levels"][level]["triangles"]
        yield f"it draws {it.drawn}", has_count and len(it.drawn) == len(tiles) == 4
    sand, rock = (sum(count for name, *_, count in seen[0].colliders if name == it) for it in ["sand", "rock"])
    is_whole = sand + rock == report["collider"]["triangles"]
    yield f"the colliders have {sand} triangles of sand and {rock} of rock", is_whole and sand * rock > 0
    is_prop = [name for name, _ in prop.drawn] == ["ball_lod0"]
    is_convex = [(material, is_convex) for material, _, is_convex, _ in prop.colliders] == [("rock", True)]
    yield f"a prop draws {prop.drawn}, and has the colliders {prop.colliders}", is_prop and is_convex


def looks(studio: Studio) -> Checks:
    for scene in {view.scene for view in pictures.VIEWS}:
        studio.bake(pictures.stage(scene, studio.folder), f"{scene}.glb")
    for view, seen in zip(pictures.VIEWS, studio.shoot(*map(alone, pictures.VIEWS)), strict=True):
        yield pictures.compare(studio.dunebake, view, studio.folder, "bevy", seen.picture)


def uses(studio: Studio) -> Checks:
    """It needs the bakes that `looks` has made."""
    view = next(view for view in pictures.VIEWS if view.scene == "sampler")
    scene, plain = pictures.stage(view.scene, studio.folder), alone(view)
    studio.bake(scene, "set/")
    below = STILL + np.outer([0, -200, 0, 0], [0, 0, 0, 1])
    turned = np.array([[0.3, 0, 0.4, 40], [0, 0.5, 0, -7], [-0.4, 0, 0.3, 25], [0, 0, 0, 1]])
    same = {
        "as a tile set": Shot(view, [(f"set/{tile.name}", STILL) for tile in studio.folder.glob("set/*.glb")]),
        "between two other bakes": Shot(view, [("level.glb", below), *plain.bakes, ("platformer.glb", below)]),
        "moved, turned and scaled": replace(plain, motion=turned),
    }
    first, shaded, *others = studio.shoot(plain, replace(plain, has_effects=True), *same.values())
    for name, seen in zip(same, others, strict=True):
        difference = abs(seen.picture - first.picture)[first.picture.any(2)].mean()
        yield f"{view}, {name}, differs by {difference:.2f}", difference < 0.5
    shade = (shaded.picture.sum(2) < 0.8 * first.picture.sum(2)).mean()
    yield f"{view}: {shade:.0%} of the pixels get a shadow", 0.03 < shade < 0.4

    flags = ["--texture-size", "512"]
    studio.bake(scene, "textured.glb", *flags)
    (seen,) = studio.shoot(alone(view, "textured.glb"))
    preview = pictures.render(studio.dunebake, view, studio.folder, "textured", "--view", "mesh", *flags)
    check, has_held = pictures.compare(studio.dunebake, view, studio.folder, "maps", seen.picture, preview)
    yield f"with textures, against the preview's mesh, {check}", has_held


def checks(dunebake: Path, folder: Path) -> Checks:
    studio = Studio(dunebake, folder / "bevy")
    studio.folder.mkdir(exist_ok=True)
    for part in [example, levels_and_colliders, looks, uses]:
        yield from part(studio)
    yield f"{len(studio.complaints)} warnings and errors {studio.complaints[:3]}", not studio.complaints
