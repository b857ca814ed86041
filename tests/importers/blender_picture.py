"""Draws a bake in Cycles with no shadows, and saves its linear light: blender_picture.py BAKE ORDER_JSON OUT.npy"""

import json
import math
import sys
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

bake, order, out = sys.argv[1], json.loads(sys.argv[2]), sys.argv[3]
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_scene.gltf(filepath=bake)
scene = bpy.context.scene
for thing in scene.objects:
    thing.visible_shadow = thing.visible_diffuse = thing.visible_glossy = False


def upright(key: str) -> Vector:
    x, y, z = order[key]
    return Vector((x, -z, y))


def add(data: Any, backward: Vector) -> Any:
    thing = bpy.data.objects.new(data.name, data)
    thing.rotation_euler = backward.to_track_quat("Z", "Y").to_euler()
    scene.collection.objects.link(thing)
    return thing


scene.camera = add(bpy.data.cameras.new("camera"), upright("eye") - upright("target"))
scene.camera.location = upright("eye")
scene.camera.data.sensor_fit, scene.camera.data.angle_y = "VERTICAL", math.radians(order["fov"])
sun = add(bpy.data.lights.new("sun", "SUN"), upright("toLight")).data
sun.energy, sun.color = math.pi * max(order["light"]), np.array(order["light"]) / max(order["light"])

# The surroundings of a web bake's page, which a matte surface blurs to the preview's ambient light.
up, around = np.mgrid[-math.pi / 2 : math.pi / 2 : 64j, math.pi : -math.pi : 128j]
ways = np.dstack([np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)])
above, below, glow = (np.array(order[key]) for key in ["above", "below", "glow"])
sunward = (ways @ np.array(upright("toSun")))[..., None]
light = below + (above - below) * (0.45 + 0.675 * ways[..., 2:]) + 0.22 * glow * (0.75 * sunward + sunward**2)
panorama = bpy.data.images.new("sky", 128, 64, float_buffer=True)
panorama.pixels = np.dstack([np.maximum(light, 0), np.ones_like(up)]).ravel()
scene.world = bpy.data.worlds.new("sky")
scene.world.use_nodes = True
tree = scene.world.node_tree
texture = tree.nodes.new("ShaderNodeTexEnvironment")
texture.image = panorama
tree.links.new(texture.outputs["Color"], tree.nodes["Background"].inputs["Color"])

scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 48, False
scene.cycles.pixel_filter_type = "BOX"
scene.render.resolution_x, scene.render.resolution_y = order["size"]
scene.render.image_settings.file_format, scene.render.filepath = "OPEN_EXR", f"{out}.exr"
bpy.ops.render.render(write_still=True)
pixels = np.array(bpy.data.images.load(scene.render.filepath).pixels)
np.save(out, pixels.reshape(*order["size"][::-1], 4)[::-1, :, :3])
