# For Godot 3. Shows the vertices' colours, and makes a body for each material of a collider.
tool
extends EditorScenePostImport


func post_import(scene: Object) -> Object:
	var json: Dictionary = _read_json()
	for about in json["nodes"]:
		var node: Node = scene.get_node_or_null(about["name"].trim_suffix("-colonly").trim_suffix("-convcolonly"))
		if node is MeshInstance and node.mesh.surface_get_format(0) & Mesh.ARRAY_FORMAT_COLOR:
			_show_colours(node.mesh)
		elif node is StaticBody:
			_split_collider(node, about, json)
	return scene


# The importer drops the extras.
func _read_json() -> Dictionary:
	var file := File.new()
	file.open(get_source_file(), File.READ)
	if get_source_file().get_extension().to_lower() == "gltf":
		return parse_json(file.get_as_text())
	file.seek(12)
	var length: int = file.get_32()
	file.seek(20)
	return parse_json(file.get_buffer(length).get_string_from_utf8())


# GLES2 takes vertex colours as sRGB whatever a material says. GLES3 can be told to.
func _show_colours(mesh: ArrayMesh) -> void:
	var material: Material = mesh.surface_get_material(0)
	if material is SpatialMaterial:
		material.vertex_color_use_as_albedo = true
		material.vertex_color_is_srgb = true
		material.params_diffuse_mode = SpatialMaterial.DIFFUSE_LAMBERT
	var arrays: Array = mesh.surface_get_arrays(0)
	var colours := PoolColorArray()
	for colour in arrays[Mesh.ARRAY_COLOR]:
		colours.append(Color(_to_srgb(colour.r), _to_srgb(colour.g), _to_srgb(colour.b), colour.a))
	arrays[Mesh.ARRAY_COLOR] = colours
	mesh.surface_remove(0)
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays, [], 0)
	mesh.surface_set_material(0, material)


func _to_srgb(linear: float) -> float:
	return 12.92 * linear if linear < 0.0031308 else 1.055 * pow(linear, 1 / 2.4) - 0.055


# Friction belongs to a body, and a hit names its body. The importer has joined the primitives in their order.
func _split_collider(whole: StaticBody, about: Dictionary, json: Dictionary) -> void:
	var materials: Array = about["extras"]["materials"]
	if materials.size() == 1:
		_label(whole, whole.name, materials[0])
		return
	var corners: Array = whole.get_child(0).shape.get_faces()
	var start: int = 0
	for part in materials.size():
		var end: int = start + json["accessors"][json["meshes"][about["mesh"]]["primitives"][part]["indices"]]["count"]
		var body := StaticBody.new()
		var shape := CollisionShape.new()
		shape.shape = ConcavePolygonShape.new()
		shape.shape.set_faces(corners.slice(start, end - 1))
		_label(body, whole.name, materials[part])
		body.add_child(shape, true)
		whole.get_parent().add_child(body, true)
		body.owner = whole.owner
		shape.owner = whole.owner
		start = end
	whole.free()


func _label(body: StaticBody, stem: String, material: Dictionary) -> void:
	body.name = "%s_%s" % [stem, material["name"]]
	body.set_meta("material", material["name"])
	if material.has("friction"):
		body.physics_material_override = PhysicsMaterial.new()
		body.physics_material_override.friction = material["friction"]
