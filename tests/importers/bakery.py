"""Bakes examples/desert.toml, and holds what an importer has made of it against the bake."""

import json
import struct
import subprocess
from collections import Counter
from collections.abc import Iterator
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
