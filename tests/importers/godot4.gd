# Loads the imported bake in Godot 4, casts the rays of rays.json, and writes seen.json and each surface's corners.
extends SceneTree

var seen: Dictionary = {"surfaces": {}, "ranges": {}, "hits": 0, "has_colours": true}
var frames: int = 0


func _initialize() -> void:
	root.add_child(load("res://levels/desert.glb").instantiate())


func _physics_process(_delta: float) -> bool:
	frames += 1
	if frames != 3:
		return false
	seen["version"] = Engine.get_version_info()["string"]
	for node in root.find_children("*", "MeshInstance3D", true, false):
		_add_level(node)
	for node in root.find_children("*", "CollisionShape3D", true, false):
		_add(node.shape.get_faces(), node.global_transform, "collider")
	for ray in JSON.parse_string(FileAccess.get_file_as_string("res://rays.json")):
		var top := Vector3(ray[0], 200, ray[1])
		var query := PhysicsRayQueryParameters3D.create(top, top + 300 * Vector3.DOWN)
		if root.find_world_3d().direct_space_state.intersect_ray(query):
			seen["hits"] += 1
	FileAccess.open("res://seen.json", FileAccess.WRITE).store_string(JSON.stringify(seen))
	quit()
	return true


func _add_level(node: MeshInstance3D) -> void:
	var parts: PackedStringArray = String(node.name).split("_lod")
	_add(node.mesh.get_faces(), node.global_transform, "lod" + parts[1])
	if not seen["ranges"].has(parts[0]):
		seen["ranges"][parts[0]] = []
	seen["ranges"][parts[0]].append([node.visibility_range_begin, node.visibility_range_end])
	seen["ranges"][parts[0]].sort_custom(func(a: Array, b: Array) -> bool: return a[0] < b[0])
	if not node.mesh.surface_get_material(0).vertex_color_use_as_albedo:
		seen["has_colours"] = false


# Godot's triangles are clockwise.
func _add(corners: PackedVector3Array, to_world: Transform3D, surface: String) -> void:
	var mode := FileAccess.READ_WRITE if surface in seen["surfaces"] else FileAccess.WRITE
	var file := FileAccess.open("res://%s.bin" % surface, mode)
	seen["surfaces"][surface] = true
	file.seek_end()
	for index in range(corners.size() - 1, -1, -1):
		var point: Vector3 = to_world * corners[index]
		for axis in 3:
			file.store_float(point[axis])
	file.close()
