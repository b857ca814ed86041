"""Unreal cannot be installed, so this compiles the look's HLSL, and holds the file to what the script reads."""

import math
import re
from pathlib import Path

import pictures
from bakery import Checks
from unity import bake, bake_prop, check_meshes, compiles

FOV = 90
# The function that Unreal writes around a Custom node's code, for the pins that the script gives it.
CUSTOM = """
float3 Custom(
    float3 Position, float3 Normal, float3 ToEye, float3 ToSun, float2 FirstSlots, float2 LastSlots, float Openness,
    Texture2D Atlas, SamplerState AtlasSampler,
    inout float3 Relief, inout float Roughness, inout float Metallic, inout float Occlusion) {
"""
ENTRY = """
float4 main(float4 a : TEXCOORD0, float4 b : TEXCOORD1, float4 c : TEXCOORD2, float4 d : TEXCOORD3) : SV_Target {
    float3 relief = 0;
    float x = 0, y = 0, z = 0;
    float3 colour = Custom(a.xyz, b.xyz, c.xyz, c.wzy, d.xy, d.zw, a.w, Image, ImageSampler, relief, x, y, z);
    return float4(colour + relief, x + y + z);
}
"""


def check_look(path: Path) -> Checks:
    structs, rest = path.read_text().split("struct FDunebake\n{")
    members, body = rest.split("};\n\nFDunebake Dunebake;")
    yield f"{path.name} has nothing in its struct that FXC refuses", not re.search(r"(?m)^\s*(struct|static) ", members)
    # glslang fails on methods that call each other, so it gets them as plain functions.
    body = re.sub(r"Dunebake\.(Image.*)?", "", body)
    yield compiles(f"{structs}{members}{CUSTOM}{body}}}{ENTRY}", path.with_suffix(".hlsl"))


def checks(dunebake: Path, folder: Path) -> Checks:
    out = folder / "unreal"
    out.mkdir(exist_ok=True)
    scene = pictures.stage("sampler", folder)
    document = bake(dunebake, scene, out / "sampler.glb", "unreal", "--fov", str(FOV))
    yield "no mesh has a node, so Interchange takes them all", "nodes" not in document
    yield from check_meshes(document, {index: mesh["extras"] for index, mesh in enumerate(document["meshes"])})

    first, second = (mesh["extras"] for mesh in document["meshes"][:2])
    expected = math.dist(*first["bounds"]) / (second["near"] * 2 * math.tan(math.radians(FOV / 2)))
    sizes = first["screen_sizes"]
    yield f"the screen sizes {sizes} suit {FOV}°", math.isclose(sizes[1], expected, rel_tol=1e-3)

    prop = bake_prop(dunebake, out, "unreal")
    hulls = {mesh["name"]: mesh["extras"]["materials"] for mesh in prop["meshes"] if mesh["extras"].get("convex")}
    yield f"a prop has {hulls}", hulls == {"UCX_stone_lod0": [{"name": "rock", "friction": 0.9}]}

    textured = bake(dunebake, out / "prop.toml", out / "maps.glb", "unreal", "--texture-size", "64")
    levels = [mesh for mesh in textured["meshes"] if "lod" in mesh["extras"]]
    names = [textured["materials"][mesh["primitives"][0]["material"]]["name"] for mesh in levels]
    yield f"a textured bake has the materials {names}", names == [f"M_{mesh['name']}" for mesh in levels]

    for stem in ["sampler", "prop"]:
        yield from check_look(out / f"{stem}.look.ush")
