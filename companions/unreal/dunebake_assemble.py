"""Imports a bake, or a folder of tiles, into Unreal Engine 5. Run it in the editor after each bake:

    py "C:/bakes/dunebake_assemble.py" "C:/bakes/desert.glb" /Game/Desert

It builds the material, joins each tile's levels and its collider into one mesh, and places the tiles in the open level.
"""

from __future__ import annotations

import json
import re
import sys
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import unreal

MAX_LEVELS = 8
INDEX = r"(_-?\d+){3}"
# The Custom node's outputs after the first, and what each feeds.
SCALARS = {
    "Roughness": unreal.MaterialProperty.MP_ROUGHNESS,
    "Metallic": unreal.MaterialProperty.MP_METALLIC,
    "Occlusion": unreal.MaterialProperty.MP_AMBIENT_OCCLUSION,
}

Json = dict[str, Any]
assets, graph = unreal.EditorAssetLibrary, unreal.MaterialEditingLibrary
editor = unreal.get_editor_subsystem(unreal.StaticMeshEditorSubsystem)
tools = unreal.AssetToolsHelpers.get_asset_tools()


@dataclass
class Tile:
    """Its meshes, as the file describes them."""

    stem: str
    is_textured: bool
    levels: list[Json] = field(default_factory=list)
    collider: Json = field(default_factory=dict)


def read_tiles(path: Path) -> list[Tile]:
    with path.open("rb") as file:
        head = file.read(20)
        text = file.read(int.from_bytes(head[12:16], "little")) if head.startswith(b"glTF") else head + file.read()
    document = json.loads(text)
    if "nodes" in document:
        raise SystemExit(f"{path} was not baked with --engine unreal, or by an older dunebake")
    is_textured = "textures" in document
    tiles: dict[tuple[int, ...], Tile] = {}
    for mesh in document.get("meshes", []):
        tile = tiles.setdefault(tuple(mesh["extras"]["tile"]), Tile(mesh["name"].rpartition("_")[0], is_textured))
        if "lod" in mesh["extras"]:
            tile.levels.append(mesh)
        else:
            tile.collider = mesh
    return list(tiles.values())


def plain(name: str) -> str:
    """What is left of a name that the importer has mended. Unreal's names ignore case."""
    return re.sub(r"\W", "_", name).lower()


def distinct(name: str) -> str:
    """An asset's name for any text, which no other text gets."""
    return name if name == plain(name) else f"{plain(name)}_{zlib.crc32(name.encode()):08x}"


def configure(target: Any, **properties: Any) -> Any:
    for name, value in properties.items():
        target.set_editor_property(name, value)
    return target


class Content:
    """A folder of the project."""

    def __init__(self, folder: str) -> None:
        self.folder = folder.rstrip("/")
        self.paths: dict[str, str] = {}

    def take(self, file: Path) -> None:
        task = configure(unreal.AssetImportTask(), filename=str(file), destination_path=self.folder)
        tools.import_asset_tasks([configure(task, automated=True, replace_existing=True)])
        if not task.get_objects():
            raise SystemExit(f"{file} could not be imported to {self.folder}")
        self.paths = {plain(path.rpartition(".")[2]): path for path in assets.list_assets(self.folder)}

    def find(self, *names: str) -> Any:
        """The asset with the first of these names that is there."""
        for name in map(plain, names):
            if name in self.paths:
                return assets.load_asset(self.paths[name])
        raise SystemExit(f"{self.folder} has no {names[-1]}: set the glTF importer not to combine or rename meshes")

    def make(self, name: str, kind: Any, factory: unreal.Factory) -> Any:
        """An existing asset is kept, with what refers to it."""
        path = f"{self.folder}/{name}"
        if assets.does_asset_exist(path):
            return assets.load_asset(path)
        return tools.create_asset(name, self.folder, kind, factory)


def build_look(content: Content, code: Path) -> unreal.Material:
    content.take(code.with_suffix(".png"))
    # The atlas holds its own mip levels, and normals beside colours, so its bytes must arrive as they are.
    atlas = configure(
        content.find(code.stem),
        compression_settings=unreal.TextureCompressionSettings.TC_VECTOR_DISPLACEMENTMAP,
        mip_gen_settings=unreal.TextureMipGenSettings.TMGS_NO_MIPMAPS,
        filter=unreal.TextureFilter.TF_BILINEAR,
        srgb=False,
        flip_green_channel=False,
        virtual_texture_streaming=False,
    )
    material: unreal.Material = content.make(f"M_{plain(code.stem)}", unreal.Material, unreal.MaterialFactoryNew())
    # One call can leave some behind.
    for _ in range(graph.get_num_material_expressions(material)):
        graph.delete_all_material_expressions(material)
    configure(material, tangent_space_normal=False, float_precision_mode=unreal.MaterialFloatPrecisionMode.MFPM_FULL)
    wire(material, code.read_text(encoding="utf-8"), atlas)
    graph.layout_material_expressions(material)
    graph.recompile_material(material)
    return material


def wire(material: unreal.Material, code: str, atlas: unreal.Texture) -> None:
    def node(kind: Any, source: Any = None, pin: str = "", **properties: Any) -> Any:
        made = configure(graph.create_material_expression(material, kind), **properties)
        if source:
            link(source, pin, made, "")
        return made

    def link(source: Any, pin: str, target: Any, name: str) -> None:
        if not graph.connect_material_expressions(source, pin, target, name):
            raise SystemExit(f"this Unreal cannot connect {source.get_name()} to {target.get_name()} {name}")

    def turned(source: Any, pin: str, start: Any, end: Any) -> Any:
        return node(unreal.MaterialExpressionTransform, source, pin, transform_source_type=start, transform_type=end)

    start, end = unreal.MaterialVectorCoordTransformSource, unreal.MaterialVectorCoordTransform
    inward = start.TRANSFORMSOURCE_WORLD, end.TRANSFORM_INSTANCE
    inputs = {
        "Position": node(
            unreal.MaterialExpressionTransformPosition,
            node(unreal.MaterialExpressionWorldPosition),
            transform_source_type=unreal.MaterialPositionTransformSource.TRANSFORMPOSSOURCE_WORLD,
            transform_type=unreal.MaterialPositionTransformSource.TRANSFORMPOSSOURCE_INSTANCE,
        ),
        "Normal": turned(node(unreal.MaterialExpressionVertexNormalWS), "", *inward),
        "ToEye": turned(node(unreal.MaterialExpressionCameraVectorWS), "", *inward),
        "ToSun": turned(node(unreal.MaterialExpressionSkyAtmosphereLightDirection), "", *inward),
        "FirstSlots": node(unreal.MaterialExpressionTextureCoordinate, coordinate_index=2),
        "LastSlots": node(unreal.MaterialExpressionTextureCoordinate, coordinate_index=3),
        "Openness": node(unreal.MaterialExpressionVertexColor),
        "Atlas": node(
            unreal.MaterialExpressionTextureObject,
            texture=atlas,
            sampler_type=unreal.MaterialSamplerType.SAMPLERTYPE_LINEAR_COLOR,
        ),
    }
    scalar, vector = unreal.CustomMaterialOutputType.CMOT_FLOAT1, unreal.CustomMaterialOutputType.CMOT_FLOAT3
    outputs = {"Relief": vector, **dict.fromkeys(SCALARS, scalar)}
    custom = node(
        unreal.MaterialExpressionCustom,
        code=code,
        output_type=vector,
        inputs=[configure(unreal.CustomInput(), input_name=name) for name in inputs],
        additional_outputs=[configure(unreal.CustomOutput(), output_name=n, output_type=t) for n, t in outputs.items()],
    )
    for name, source in inputs.items():
        link(source, "A" if name == "Openness" else "", custom, name)
    normal = turned(custom, "Relief", start.TRANSFORMSOURCE_INSTANCE, end.TRANSFORM_WORLD)
    graph.connect_material_property(normal, "", unreal.MaterialProperty.MP_NORMAL)
    graph.connect_material_property(custom, "", unreal.MaterialProperty.MP_BASE_COLOR)
    for name, target in SCALARS.items():
        graph.connect_material_property(custom, name, target)


def with_grip(content: Content, drawn: unreal.MaterialInterface, ground: Json) -> Any:
    """Looks like `drawn`, and has the physical material of one of the collider's materials."""
    name = distinct(ground["name"])
    physical = content.make(f"PM_{name}", unreal.PhysicalMaterial, unreal.PhysicalMaterialFactoryNew())
    if "friction" in ground:
        configure(physical, friction=ground["friction"], static_friction=ground["friction"])
    factory = unreal.MaterialInstanceConstantFactoryNew()
    instance = content.make(f"{drawn.get_name()}_on_{name}", unreal.MaterialInstanceConstant, factory)
    return configure(instance, parent=drawn, phys_material=physical)


def keep_exact(mesh: unreal.StaticMesh) -> None:
    # Nanite would ignore the levels, round the UVs, and collide with a simplified mesh.
    editor.set_nanite_settings(mesh, configure(editor.get_nanite_settings(mesh), enabled=False))
    settings = configure(editor.get_lod_build_settings(mesh, 0), recompute_normals=False, remove_degenerates=False)
    configure(settings, use_full_precision_u_vs=True, use_high_precision_tangent_basis=True)
    editor.set_lod_build_settings(mesh, 0, settings)


def set_materials(mesh: unreal.StaticMesh, materials: list[Any]) -> None:
    """The first is drawn."""
    editor.set_lod_material_slot(mesh, 0, 0, 0)
    configure(mesh, static_materials=[unreal.StaticMaterial(material, material.get_name()) for material in materials])


def add_collision(content: Content, tile: Tile, mesh: unreal.StaticMesh, drawn: unreal.MaterialInterface) -> None:
    flags, extras = unreal.CollisionTraceFlag, tile.collider.get("extras", {})
    grips = [with_grip(content, drawn, ground) for ground in extras.get("materials", [])]
    collider = content.find(tile.collider["name"]) if extras and not extras.get("convex") else None
    if collider:
        keep_exact(collider)
        # A triangle takes its slot's number from the collider, but that slot's material from the drawn mesh.
        slots = {editor.get_lod_material_slot(collider, 0, section): grip for section, grip in enumerate(grips)}
        grips = [slots.get(slot, drawn) for slot in range(max(slots) + 1)]
    set_materials(mesh, grips or [drawn])
    flag = flags.CTF_USE_COMPLEX_AS_SIMPLE if collider else flags.CTF_USE_SIMPLE_AS_COMPLEX
    configure(mesh.get_editor_property("body_setup"), collision_trace_flag=flag)
    configure(mesh, complex_collision_mesh=collider)
    # The importer takes a convex collider by its name. It wraps any other mesh in a hull that fills every valley.
    if not extras.get("convex"):
        editor.remove_collisions(mesh)


def assemble(content: Content, file: Path, tile: Tile, is_alone: bool, look: unreal.Material | None) -> Any:
    first, *coarser = tile.levels[:MAX_LEVELS]
    # The importer names a file's only mesh after the file.
    is_only = is_alone and not coarser and (not tile.collider or tile.collider["extras"].get("convex"))
    mesh = content.find(file.stem, first["name"]) if is_only else content.find(first["name"])
    editor.remove_lods(mesh)
    keep_exact(mesh)
    add_collision(content, tile, mesh, look or content.find(f"M_{first['name']}"))
    for lod, level in enumerate(coarser, 1):
        source = content.find(level["name"])
        keep_exact(source)
        set_materials(source, [mesh.get_material(0) if look else content.find(f"M_{level['name']}")])
        editor.set_lod_from_static_mesh(mesh, lod, source, 0, True)
    if coarser:
        # The file's sizes are those of the sphere around the box. Unreal measures a tighter one.
        bounds = mesh.get_bounds()
        tightness = bounds.sphere_radius / bounds.box_extent.length()
        editor.set_lod_screen_sizes(mesh, [size * tightness for size in first["extras"]["screen_sizes"][:MAX_LEVELS]])
    return mesh


def place(meshes: dict[str, unreal.StaticMesh], group: str, is_whole: bool) -> None:
    """One actor for each tile. After a whole bake, those of tiles that it has lost are removed."""
    level = unreal.get_editor_subsystem(unreal.EditorActorSubsystem)
    actors = [actor for actor in level.get_all_level_actors() if isinstance(actor, unreal.StaticMeshActor)]
    shown = [actor.static_mesh_component.static_mesh for actor in actors]
    # World Partition knows of actors that are not loaded.
    known = {str(actor.label) for actor in unreal.WorldPartitionBlueprintLibrary.get_actor_descs() or []}
    for actor in actors:
        ours = re.fullmatch(rf"{group} (\S+{INDEX})", actor.get_actor_label())
        if is_whole and ours and ours[1] not in meshes:
            level.destroy_actor(actor)
    for stem, mesh in meshes.items():
        if mesh not in shown and f"{group} {stem}" not in known:
            new = level.spawn_actor_from_object(mesh, unreal.Vector())
            new.set_actor_label(f"{group} {stem}")
            new.set_folder_path(unreal.Name(group))


def main(bake: Path, content: Content) -> None:
    files = sorted(bake.glob("tile_*.glb")) if bake.is_dir() else [bake]
    if not files or not files[0].exists():
        raise SystemExit(f"{bake} is neither a bake nor a folder of tiles")
    is_set = bake.is_dir() or bool(re.fullmatch(f"tile{INDEX}", bake.stem) and bake.with_name("manifest.json").exists())
    code = files[0].with_name("look.ush") if is_set else bake.with_suffix(".look.ush")
    tiles = {file: read_tiles(file) for file in files}
    has_look = any(not tile.is_textured for file in files for tile in tiles[file])
    if has_look and not code.exists():
        raise SystemExit(f"{code} is missing: bake again")
    look = build_look(content, code) if has_look else None

    terrain = {}
    for file in files:
        content.take(file)
        for tile in tiles[file]:
            mesh = assemble(content, file, tile, len(tiles[file]) == 1, look)
            if re.search(f"{INDEX}$", tile.stem):
                terrain[tile.stem] = mesh
            else:
                unreal.log(f"{mesh.get_path_name()} is a prop: drag it into the level")
    assets.save_directory(content.folder)
    if terrain:
        place(terrain, plain(content.folder.removeprefix("/Game/")), is_whole=bake.is_dir() or not is_set)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        raise SystemExit(__doc__)
    main(Path(sys.argv[1]), Content(sys.argv[2]))
