"""Written by dunebake for Unreal Engine 5, and never overwritten.

Joins each imported tile's coarser levels and its collider to its level 0. Run it in the editor after each import:

    py "C:/bakes/dunebake_assemble.py" "C:/bakes/desert.glb" /Game/Desert
"""

import json
import math
import sys
from pathlib import Path
from typing import Any

import unreal

MAX_LEVELS = 8
# Unreal's screen size is the share of the picture's height that a mesh's bounding sphere fills.
OPENING = 2 * math.tan(math.radians(60) / 2)


def read_json(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        header = file.read(20)
        is_binary = header.startswith(b"glTF")
        return json.loads(file.read(int.from_bytes(header[12:16], "little")) if is_binary else header + file.read())


def load_meshes(folder: str) -> dict[str, unreal.StaticMesh]:
    """By their names in the file, whatever the importer has put before those."""
    assets = map(unreal.EditorAssetLibrary.load_asset, unreal.EditorAssetLibrary.list_assets(folder))
    meshes = (asset for asset in assets if isinstance(asset, unreal.StaticMesh))
    return {"tile_" + mesh.get_name().rpartition("tile_")[2]: mesh for mesh in meshes}


def assemble(node: dict[str, Any], extras: dict[str, Any], meshes: dict[str, unreal.StaticMesh]) -> None:
    editor = unreal.get_editor_subsystem(unreal.StaticMeshEditorSubsystem)
    tile, stem = meshes[node["name"]], node["name"].removesuffix("lod0")

    # Nanite would ignore the levels.
    nanite = tile.get_editor_property("nanite_settings")
    nanite.enabled = False
    tile.set_editor_property("nanite_settings", nanite)
    editor.remove_lods(tile)
    sizes = [1.0]
    while len(sizes) < MAX_LEVELS and (name := f"{stem}lod{len(sizes)}") in extras:
        editor.set_lod_from_static_mesh(tile, len(sizes), meshes[name], 0, True)
        size = math.dist(*node["extras"]["bounds"]) / (extras[name]["near"] * OPENING)
        sizes.append(min(size, 0.95 * sizes[-1]))
    editor.set_lod_screen_sizes(tile, sizes)

    # The importer wraps each mesh in a convex hull, which fills every valley.
    editor.remove_collisions(tile)
    if stem + "collider" in extras:
        tile.set_editor_property("complex_collision_mesh", meshes[stem + "collider"])
        body = tile.get_editor_property("body_setup")
        body.set_editor_property("collision_trace_flag", unreal.CollisionTraceFlag.CTF_USE_COMPLEX_AS_SIMPLE)
    unreal.EditorAssetLibrary.save_loaded_asset(tile, False)


def main(bake: str, folder: str) -> None:
    document, meshes = read_json(Path(bake)), load_meshes(folder)
    extras = {mesh["name"]: mesh.get("extras") for mesh in document["meshes"]}
    if missing := sorted(extras.keys() - meshes.keys()):
        raise SystemExit(f"{folder} has no static mesh {missing[0]}: import {bake} there, without combining meshes")
    for node in document["nodes"]:
        assemble(node, extras, meshes)


if len(sys.argv) != 3:
    raise SystemExit(__doc__)
main(*sys.argv[1:])
