# For Godot 4. Completes an imported bake: its coarser levels, its look, and a body for each material of a collider.
# No node of the file holds the coarser meshes, so without this script only level 0 is drawn.
@tool
extends EditorScenePostImport

# Compressed positions are rounded tile by tile, which opens seams.
const FORCE_DISABLE_MESH_COMPRESSION: int = 64

# The file once more, since the imported scene lacks the coarser levels and the parts of a collider.
var _file: GLTFState
var _mesh_numbers: Dictionary
var _look: ShaderMaterial


func _post_import(scene: Node) -> Object:
	_file = GLTFState.new()
	if GLTFDocument.new().append_from_file(get_source_file(), _file, FORCE_DISABLE_MESH_COMPRESSION) != OK:
		push_error("dunebake: cannot read " + get_source_file())
		return scene
	_mesh_numbers = {}
	for number: int in _file.json["meshes"].size():
		_mesh_numbers[_file.json["meshes"][number]["name"]] = number
	_look = _load_look()

	for about: Dictionary in _file.json["nodes"]:
		var node: Node = scene.get_node_or_null(about["name"].trim_suffix("-colonly").trim_suffix("-convcolonly"))
		if node is MeshInstance3D:
			_add_levels(node, about["extras"])
		elif node is StaticBody3D:
			_split_collider(node, _file.meshes[about["mesh"]].mesh, about["extras"])
	return scene


func _load_look() -> ShaderMaterial:
	var stem: String = get_source_file().get_basename()
	var path: String = stem + ".look"
	# The files of a tile set share one.
	if stem.get_file().match("tile_*_*_*") and not FileAccess.file_exists(path + ".gdshader"):
		path = stem.get_base_dir().path_join("look")
	if not FileAccess.file_exists(path + ".gdshader"):
		return null
	var look := ShaderMaterial.new()
	look.resource_name = "look"
	look.shader = load(path + ".gdshader")
	# Godot imports images before scenes.
	look.set_shader_parameter("atlas", load(path + ".png"))
	return look


func _add_levels(finest: MeshInstance3D, extras: Dictionary) -> void:
	var levels: Array[MeshInstance3D] = [finest]
	var stem: String = finest.name.trim_suffix("0")
	_set_range(finest, extras)
	while _mesh_numbers.has(stem + str(levels.size())):
		var level := MeshInstance3D.new()
		level.name = stem + str(levels.size())
		var number: int = _mesh_numbers[String(level.name)]
		level.mesh = _file.meshes[number].mesh.get_mesh()
		# Baked light takes no notice of ranges, so the levels would shadow each other.
		level.gi_mode = GeometryInstance3D.GI_MODE_DISABLED
		_set_range(level, _file.json["meshes"][number]["extras"])
		_adopt(finest.get_parent(), level)
		levels.append(level)

	var is_textured: bool = not finest.mesh.surface_get_format(0) & Mesh.ARRAY_FORMAT_COLOR
	var material: Material = finest.mesh.surface_get_material(0)
	for level: MeshInstance3D in levels:
		if not is_textured:
			_encode_colours(level.mesh)
			level.mesh.surface_set_material(0, _untextured(material))
		# A range counts from the centre of a mesh's box, so all levels of a tile get the same one.
		if extras.has("bounds"):
			var low: Vector3 = _vector(extras["bounds"][0])
			level.mesh.custom_aabb = AABB(low, _vector(extras["bounds"][1]) - low)


func _set_range(level: MeshInstance3D, extras: Dictionary) -> void:
	level.visibility_range_begin = extras.get("near", 0.0)
	level.visibility_range_end = extras.get("far", 0.0)


# The Compatibility renderer takes vertex colours as sRGB whatever a material says. The others can be told to.
func _encode_colours(mesh: ArrayMesh) -> void:
	var arrays: Array = mesh.surface_get_arrays(0)
	var colours: PackedColorArray = arrays[Mesh.ARRAY_COLOR]
	for index: int in colours.size():
		colours[index] = colours[index].linear_to_srgb()
	arrays[Mesh.ARRAY_COLOR] = colours
	var format: int = mesh.surface_get_format(0)
	mesh.clear_surfaces()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays, [], {}, format)


func _untextured(imported: Material) -> Material:
	# One with a file of its own was chosen in the import settings.
	if imported.resource_path:
		return imported
	imported.vertex_color_use_as_albedo = true
	imported.vertex_color_is_srgb = true
	imported.diffuse_mode = BaseMaterial3D.DIFFUSE_LAMBERT
	return _look if _look else imported


# Friction belongs to a body, and a hit names its body.
func _split_collider(whole: StaticBody3D, mesh: ImporterMesh, extras: Dictionary) -> void:
	for part: int in mesh.get_surface_count():
		var material: Dictionary = extras["materials"][part]
		var body := StaticBody3D.new()
		body.name = "%s_%s" % [whole.name, material["name"]]
		body.set_meta("material", material["name"])
		if material.has("friction"):
			body.physics_material_override = PhysicsMaterial.new()
			body.physics_material_override.friction = material["friction"]
		_adopt(whole.get_parent(), body)
		var shape := CollisionShape3D.new()
		shape.shape = _shape(mesh.get_surface_arrays(part), extras.get("convex", false))
		_adopt(body, shape)
	whole.free()


func _shape(arrays: Array, is_convex: bool) -> Shape3D:
	var points: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
	if is_convex:
		var hull := ConvexPolygonShape3D.new()
		hull.points = points
		return hull
	var corners := PackedVector3Array()
	for index: int in arrays[Mesh.ARRAY_INDEX]:
		corners.append(points[index])
	var triangles := ConcavePolygonShape3D.new()
	triangles.set_faces(corners)
	return triangles


# Only nodes that the scene's root owns are saved.
func _adopt(parent: Node, child: Node) -> void:
	parent.add_child(child, true)
	child.owner = parent.owner if parent.owner else parent


func _vector(numbers: Array) -> Vector3:
	return Vector3(numbers[0], numbers[1], numbers[2])
