"""Has Blender import and draw bakes, with no companion."""

import importlib.util
import json
import sys
from pathlib import Path

import numpy as np
import pictures
from bakery import HERE, Bakery, Checks, run


def is_installed() -> bool:
    return importlib.util.find_spec("bpy") is not None


def checks(bakery: Bakery) -> Checks:
    for name, flags in [("blender.glb", ["--collider", "0.5"]), ("blender maps.gltf", ["--texture-size", "128"])]:
        bake = bakery.bake(name, "--engine", "blender", *flags)
        run(sys.executable, HERE / "blender_import.py", bake.path, bakery.folder / "seen.json")
        seen = json.loads((bakery.folder / "seen.json").read_text())
        yield from bakery.check_surface(f"{seen['version']}, {name}", seen["corners"], bake.triangles(0))
        is_shaded = seen["images"] == 3 * bake.report["tiles"] if "maps" in name else "Color" in seen["attributes"]
        yield (
            f"{name}: {seen['images']} images, and {seen['attributes']}",
            is_shaded and "_WEIGHTS_0" in seen["attributes"],
        )
    yield from looks(bakery.dunebake, bakery.folder)


def looks(dunebake: Path, folder: Path) -> Checks:
    """The default file must show what the preview's mesh does, and from afar have the raymarch's colours."""
    for view in (view for view in pictures.VIEWS if view.scene in ["level", "sampler"] and view.name == "far"):
        scene, bake, shot = pictures.stage(view.scene, folder), folder / "default.glb", folder / "shot.npy"
        run(dunebake, "bake", scene, "--backend", "cpu", "--lods", "1", "-o", bake)
        daylight = pictures.daylight(dunebake, scene)
        order = {"eye": view.eye, "target": view.target, "fov": pictures.FOV, "size": pictures.SIZE, **daylight}
        run(sys.executable, HERE / "blender_picture.py", bake, json.dumps(order), shot)
        picture = pictures.displayed(np.load(shot))
        mesh = pictures.render(dunebake, view, folder, "mesh", "--view", "mesh")
        check, has_held = pictures.compare(dunebake, view, folder, "blender", picture, mesh)
        yield f"{check} from the preview's mesh", has_held
        # It has no ripples and no maps, but a wrong or missing colour would differ by far more.
        check, has_held = pictures.compare(dunebake, view, folder, "blender-raymarch", picture, allowed=2 * pictures.ALLOWED)
        yield f"{check} from the raymarch", has_held
