"""Holds an engine's picture of a bake against the preview's raymarch, with shadows and fog off."""

import json
import math
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from bakery import ROOT, run
from numpy.typing import NDArray
from PIL import Image, ImageFilter

SIZE = (640, 360)
# Vertical, in degrees.
FOV = 45
# Of 255, on average over the ground's pixels and their channels.
ALLOWED = 4

Point = tuple[float, float, float]
Pixels = NDArray[np.floating]


@dataclass(frozen=True)
class View:
    scene: str
    name: str
    eye: Point
    target: Point
    allowed: float = ALLOWED

    def __str__(self) -> str:
        return f"{self.scene}-{self.name}"


VIEWS = [
    View("level", "near", (4, 4, -8), (18, 3, -24)),
    View("level", "far", (-30, 34, 62), (4, 0, -4)),
    View("desert", "near", (30, 16, 70), (0, 8, 0)),
    View("desert", "far", (120, 130, 250), (0, 10, 0)),
    View("platformer", "near", (14, 4, -14.5), (20, -1, -3)),
    View("platformer", "far", (6, 9.5, -38), (2.5, 4.5, 0)),
    # A sixth of it is a pillar at arm's length, whose mesh lies up to 3 cm off and so shows other grains of the rock.
    View("boulder-field", "near", (6, 4, -36), (-4, 1, -20), allowed=5),
    View("boulder-field", "far", (20, 26, -62), (-4, 1, -10)),
    View("sampler", "near", (-3, 2.2, 6.5), (-1.5, 0.3, 3)),
    View("sampler", "far", (5, 9, 13), (0, -1, 0)),
]


def stage(scene: str, folder: Path) -> Path:
    """A copy of the scene with no shadows and no fog."""
    folder = folder / "scenes"
    path = folder / f"{scene}.toml"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        sources = [ROOT / "examples", ROOT / "benches/scenes"]
        for table in (table for source in sources for table in source.glob("*.csv")):
            shutil.copy(table, folder)
        text = sampler(folder) if scene == "sampler" else (sources[scene == "level"] / path.name).read_text()
        text = re.sub(r"(?m)^(fog|shadows) = .*", "", text if "[sky]" in text else text + "\n[sky]\n")
        path.write_text(text.replace("[sky]", "[sky]\nshadows = false\nfog = 0"))
    return path


def sampler(folder: Path) -> str:
    """A scene of 16 materials, with every kind of map. The bricks' marks show an image that is turned or mirrored."""
    y, x = np.mgrid[0:1:192j, 0:1:256j]
    row, column = (4 * y) % 1, (2 * x + np.floor(4 * y) / 2) % 1
    height = np.clip(np.minimum(4 - 8 * abs(row - 0.5), 8 - 16 * abs(column - 0.5)), 0, 1)
    shade = 0.75 + 0.25 * (row < 0.4) * (column < 0.3)
    albedo = 0.3 + (height * shade)[..., None] * np.array([0.6, 0.3, 0.15])
    down, across = np.gradient(height)
    normal = np.dstack([-5 * across, 5 * down, np.ones_like(height)])
    normal = 0.5 + normal / np.linalg.norm(normal, axis=2, keepdims=True) / 2
    maps = {"albedo": albedo, "normal": normal, "height": height, "occlusion": 0.4 + 0.6 * height}
    for name, values in maps.items():
        Image.fromarray((255 * values).round().astype(np.uint8)).save(folder / f"{name}.png")

    bricks = "".join(f'{name} = "{name}.png"\n' for name in maps) + "parallax = 0.04\ntiling = 0.7\n"
    text = "[bake]\nvoxel = 0.0625\nlods = 2\ntile = 8\nbounds = [[-8, -1, -8], [8, 3, 8]]\n[sky]\nhour = 14\n"
    text += '[[shape]]\ntype = "plane"\n'
    for n in range(15):
        tint = [round(0.65 + 0.3 * math.cos(2.4 * n + 2.1 * channel), 2) for channel in range(3)]
        look = [bricks, 'pattern = "rock"\ntiling = 8\ncover = "sand"\n', "smoothness = 0.6\n"][n % 3]
        text += f"[material.m{n}]\ntint = {tint}\n{look}"
        shape = 'type = "box"\nsize = 1.6\nround = 0.2' if n % 2 == 0 else 'type = "sphere"\nradius = 0.95'
        position = [2.5 * (n % 5 - 2), 0.4, 3.0 * (1 - n // 5)]
        text += f'[[shape]]\n{shape}\nmaterial = "m{n}"\nblend = 0.15\nposition = {position}\n'
    return text


def daylight(dunebake: Path, scene: Path) -> dict[str, Any]:
    """As in the page of a web bake. `light` is what white shows when it faces `toLight`. Colours are linear."""
    bake = scene.with_name(f"{scene.stem}-sky.glb")
    if not bake.exists():
        ball = scene.with_name(f"{scene.stem}-sky.toml")
        sky = re.search(r"(?ms)^\[sky\].*?(?=^\[|\Z)", scene.read_text())
        ball.write_text(f'{sky[0] if sky else ""}\n[bake]\nvoxel = 0.5\n[[shape]]\ntype = "sphere"\nradius = 1\n')
        run(dunebake, "bake", ball, "--backend", "cpu", "--engine", "web", "-o", bake)
    return json.loads(bake.with_suffix(".html").read_text().split('id="bake">')[1].split("</script>")[0])["daylight"]


def ambient(daylight: dict[str, Any], normals: Pixels) -> Pixels:
    """What a white matte surface with these normals shows in the shade."""
    above, below, glow, to_sun = (np.array(daylight[key]) for key in ["above", "below", "glow", "toSun"])
    sunward = 0.5 + 0.5 * (normals @ to_sun)[..., None]
    return below + (above - below) * (0.45 + 0.45 * normals[..., 1:2]) + 0.22 * glow * sunward**2


def displayed(light: Pixels) -> Pixels:
    """The preview's tone curve: from linear light to sRGB, from 0 to 255."""
    over = np.maximum(light - 0.55, 0) / 0.45
    c = np.clip(light, 0, 0.55) + 0.45 * over / np.sqrt(1 + over**2)
    return 255 * np.where(c < 0.0031308, 12.92 * c, 1.055 * c ** (1 / 2.4) - 0.055)


def read(path: Path) -> Pixels:
    return np.asarray(Image.open(path).convert("RGB"), dtype=float)


def render(dunebake: Path, view: View, folder: Path, name: str, *flags: str) -> Pixels:
    path = folder / f"{view}.{name}.png"
    if not path.exists():
        camera = ["--eye", ",".join(map(str, view.eye)), "--target", ",".join(map(str, view.target))]
        camera += ["--fov", str(FOV), "--size", f"{SIZE[0]}x{SIZE[1]}"]
        run(dunebake, "render", stage(view.scene, folder), "--backend", "cpu", "-o", path, *camera, *flags)
    return read(path)


def compare(
    dunebake: Path,
    view: View,
    folder: Path,
    engine: str,
    picture: Pixels,
    reference: Pixels | None = None,
    allowed: float | None = None,
) -> tuple[str, bool]:
    """`picture` is as `displayed` gives it. It is saved in the folder, beside the raymarch or another reference."""
    marched = render(dunebake, view, folder, "raymarch", "--view", "raymarch")
    normals = render(dunebake, view, folder, "normals", "--view", "raymarch", "--shading", "normals")
    # Only the sky is the same in both. Pixels beside it are partly sky.
    ground = np.asarray(Image.fromarray((marched != normals).any(2)).convert("L").filter(ImageFilter.MinFilter(3))) > 0
    reference = marched if reference is None else reference
    Image.fromarray(np.hstack([reference, picture]).round().astype(np.uint8)).save(folder / f"{view}.{engine}.png")
    difference = float(abs(picture - reference)[ground].mean())
    check = f"{view}: {ground.mean():.0%} of the pixels are ground, and differ by {difference:.2f}"
    return check, difference < (allowed or view.allowed)
