# Written by dunebake for Godot 4, and never overwritten.
# Adds each tile's coarser levels to the imported scene, and gives all levels their visibility ranges.
# No node of the file holds those meshes, so without this script only level 0 is drawn.
@tool
extends EditorScenePostImport

# Compressed positions are rounded tile by tile, which opens seams.
const FORCE_DISABLE_MESH_COMPRESSION: int = 64


func _post_import(scene: Node) -> Object:
	var state := GLTFState.new()
	# Otherwise the images would be extracted and imported a second time.
	state.set_handle_binary_image(GLTFState.HANDLE_BINARY_EMBED_AS_UNCOMPRESSED)
	var file: String = get_source_file()
	if GLTFDocument.new().append_from_file(file, state, FORCE_DISABLE_MESH_COMPRESSION) != OK:
		push_error("dunebake: cannot read the coarser levels of " + file)
		return scene

	var mesh_numbers: Dictionary = {}
	for number in state.json["meshes"].size():
		mesh_numbers[state.json["meshes"][number]["name"]] = number
	for node in state.json["nodes"]:
		var finest := scene.find_child(node["name"], true, false) as MeshInstance3D
		if finest != null:
			_add_levels(finest, node["extras"], state, mesh_numbers)
	return scene


func _add_levels(
	finest: MeshInstance3D, extras: Dictionary, state: GLTFState, mesh_numbers: Dictionary
) -> void:
	var material := finest.mesh.surface_get_material(0) as BaseMaterial3D
	var has_colours: bool = material != null and material.albedo_texture == null
	if has_colours:
		material.vertex_color_use_as_albedo = true
	if not extras.has("bounds"):
		return

	var box := AABB(_vector(extras["bounds"][0]), Vector3.ZERO).expand(_vector(extras["bounds"][1]))
	_set_range(finest, extras, box)
	var stem: String = String(finest.name).trim_suffix("0")
	var lod: int = 1
	while mesh_numbers.has(stem + str(lod)):
		var number: int = mesh_numbers[stem + str(lod)]
		var level := MeshInstance3D.new()
		level.name = stem + str(lod)
		level.mesh = state.get_meshes()[number].mesh.get_mesh()
		level.gi_mode = finest.gi_mode
		if has_colours:
			level.mesh.surface_set_material(0, material)
		finest.add_sibling(level)
		level.owner = finest.owner
		_set_range(level, state.json["meshes"][number]["extras"], box)
		lod += 1


# Godot measures from the centre of a mesh's box, so all levels of a tile get the same one.
func _set_range(level: MeshInstance3D, extras: Dictionary, box: AABB) -> void:
	(level.mesh as ArrayMesh).custom_aabb = box
	level.visibility_range_begin = extras["near"]
	level.visibility_range_end = extras.get("far", 0.0)


func _vector(numbers: Array) -> Vector3:
	return Vector3(numbers[0], numbers[1], numbers[2])
