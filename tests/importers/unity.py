"""Unity cannot be installed, so this compiles the look's HLSL, and holds the file to what DunebakeImport.cs reads."""

import json
import re
import subprocess
from pathlib import Path
from typing import Any

import pictures
from bakery import Checks, run

PROP = """
bake.voxel = 0.1
material.rock.friction = 0.9
shape = [{ type = "sphere", radius = 1, material = "rock" }]
"""
# The few macros of URP that the passes' shared code uses.
MACROS = """
#define CBUFFER_START(name) cbuffer name {
#define CBUFFER_END };
#define TEXTURE2D(name) Texture2D name
#define SAMPLER(name) SamplerState name
#define SAMPLE_TEXTURE2D_LOD(image, filter, uv, level) image.SampleLevel(filter, uv, level)
#define UNITY_VERTEX_INPUT_INSTANCE_ID
"""
ENTRY = """
float4 main(Corner corner) : SV_Target {
    dunebake_Surface look = LookAt(GroundAt(corner), corner.normal);
    float3 lit = look.colour * look.occlusion + look.normal + dunebake_glint(look, corner.normal);
    return float4(lit, look.roughness + look.metallic);
}
"""

Json = dict[str, Any]


def bake(dunebake: Path, scene: Path, path: Path, engine: str, *flags: str) -> Json:
    run(dunebake, "bake", scene, "--backend", "cpu", "--engine", engine, "-o", path, *flags)
    data = path.read_bytes()
    document: Json = json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])
    return document


def bake_prop(dunebake: Path, folder: Path, engine: str) -> Json:
    (folder / "prop.toml").write_text(PROP)
    return bake(dunebake, folder / "prop.toml", folder / "prop.glb", engine, "--name", "stone", "--convex")


def compiles(code: str, path: Path) -> tuple[str, bool]:
    path.write_text(code)
    command = ["glslangValidator", "-D", "-V", "-S", "frag", "-e", "main", "-o", f"{path}.spv", str(path)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return f"glslang compiles {path.name}" + (f"\n{done.stdout}" if done.returncode else ""), done.returncode == 0


def check_meshes(document: Json, extras: dict[int, Json]) -> Checks:
    """`extras` are those of each mesh, by its index."""
    has_slots, has_grounds = [], []
    for index, about in extras.items():
        primitives = document["meshes"][index]["primitives"]
        names = [document["materials"][primitive["material"]]["name"] for primitive in primitives]
        if about.get("collider"):
            has_grounds.append(names == [f"collider_{ground['name']}" for ground in about["materials"]])
        else:
            sets = [document["accessors"][primitives[0]["attributes"][f"TEXCOORD_{n}"]] for n in range(4)]
            has_slots.append(names == ["sand"] and all(it["componentType"] == 5126 for it in sets))
    yield f"{sum(has_slots)} levels have the material sand, and four float UV sets", set(has_slots) == {True}
    yield f"{sum(has_grounds)} colliders list their primitives' materials in order", set(has_grounds) == {True}


def checks(dunebake: Path, folder: Path) -> Checks:
    out = folder / "unity"
    out.mkdir(exist_ok=True)
    document = bake(dunebake, pictures.stage("sampler", folder), out / "sampler.glb", "unity")
    nodes = document["nodes"]
    yield from check_meshes(document, {node["mesh"]: node["extras"] for node in nodes})
    levels = sorted({nodes[node]["extras"].get("lod", -1) for node in document["scenes"][0]["nodes"]})
    yield "the scene has the colliders and level 0 alone", levels == [-1, 0]

    prop = bake_prop(dunebake, out, "unity")
    hulls = {node["name"]: node["extras"]["materials"] for node in prop["nodes"] if node["extras"].get("convex")}
    yield f"a prop has {hulls}", hulls == {"stone_collider_convex": [{"name": "rock", "friction": 0.9}]}

    for stem in ["sampler", "prop"]:
        shared = (out / f"{stem}.look.shader").read_text().split("HLSLINCLUDE")[1].split("ENDHLSL")[0]
        yield compiles(MACROS + re.sub(r"#(include|pragma) .*", "", shared) + ENTRY, out / f"{stem}.hlsl")
