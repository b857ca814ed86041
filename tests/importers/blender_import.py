"""Imports a bake into Blender, and writes what is visible as JSON: blender_import.py BAKE SEEN.json"""

import json
import sys
from pathlib import Path

import bpy

bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_scene.gltf(filepath=sys.argv[1])

corners: list[float] = []
attributes: set[str] = set()
for thing in bpy.context.visible_objects:
    attributes.update(attribute.name for attribute in thing.data.attributes if attribute.name[0] in "C_")
    for triangle in thing.data.loop_triangles:
        for x, y, z in (thing.matrix_world @ thing.data.vertices[index].co for index in triangle.vertices):
            # Blender's Z is up, and its Y is glTF's -Z.
            corners += [x, z, -y]

images = sum(image.size[0] > 0 for image in bpy.data.images)
seen = {"version": bpy.app.version_string, "corners": corners, "attributes": sorted(attributes), "images": images}
Path(sys.argv[2]).write_text(json.dumps(seen))
