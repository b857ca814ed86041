"""Has three.js load and draw bakes in a real browser."""

import json
import shutil
from itertools import groupby
from pathlib import Path

import pictures
from bakery import HERE, SCENE, Bakery, Checks, run

VIEWS = [
    *pictures.VIEWS,
    pictures.View("dune-sea", "near", (10, 11, -156), (-2, 1.5, -100)),
    pictures.View("dune-sea", "far", (30, 40, -170), (-2, 1.5, -100)),
]


def chromium() -> str:
    return shutil.which("chromium") or ""


def is_installed() -> bool:
    return bool(chromium()) and (HERE / "node_modules/three").is_dir()


def checks(bakery: Bakery) -> Checks:
    web = bakery.bake("web.glb", "--engine", "web")
    ratio = bakery.plain.path.stat().st_size / web.path.stat().st_size
    yield f"web is {ratio:.2f} times smaller than the plain file", ratio >= 4
    run(bakery.dunebake, "shader", SCENE, "--lang", "glsl", "-o", bakery.folder / "field.glsl")
    textured = bakery.bake("web-maps.gltf", "--engine", "web", "--texture-size", "256")
    for bake in [bakery.plain, web, textured]:
        seen = json.loads(run("node", HERE / "three.mjs", chromium(), bake.path))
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
    yield from looks(bakery.dunebake, bakery.folder)


def looks(dunebake: Path, folder: Path) -> Checks:
    """The bake's own page must show what the raymarch does. With no companions it must not, or that would prove little."""
    for scene, views in groupby(VIEWS, lambda view: view.scene):
        # One scene is a folder of tiles, and one has a name that an address must escape.
        output, page = ("level/", "level/tiles") if scene == "level" else (f"{scene} #1.glb", f"{scene} #1")
        flags = ["--backend", "cpu", "--engine", "web", "--collider", "0.2"]
        run(dunebake, "bake", pictures.stage(scene, folder), "-o", f"{folder}/{output}", *flags)
        for view in views:
            yield pictures.compare(dunebake, view, folder, "three", photograph(folder / f"{page}.html", view))
            if view.name == "near":
                picture = photograph(folder / f"{page}.html", view, "--no-look")
                check, is_alike = pictures.compare(dunebake, view, folder, "three-bare", picture)
                yield f"{check} with vertex colours alone", not is_alike


def photograph(page: Path, view: pictures.View, *flags: str) -> pictures.Pixels:
    query = f"eye={','.join(map(str, view.eye))}&target={','.join(map(str, view.target))}&fov={pictures.FOV}"
    shot = page.with_name("shot.png")
    run("node", HERE / "three_shot.mjs", chromium(), page, query, *map(str, pictures.SIZE), shot, *flags)
    return pictures.read(shot)
