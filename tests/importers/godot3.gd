# Loads the imported bake in Godot 3, casts the rays of rays.json, and writes seen.json and each surface's corners.
extends SceneTree

var seen: Dictionary = {"surfaces": {}, "hits": 0, "has_colours": true}
var frames: int = 0


func _initialize() -> void:
	root.add_child(load("res://levels/desert.glb").instance())


func _iteration(_delta: float) -> bool:
	frames += 1
	if frames != 3:
		return false
	seen["version"] = Engine.get_version_info()["string"]
	_visit(root)
	var file := File.new()
	file.open("res://rays.json", File.READ)
	for ray in parse_json(file.get_as_text()):
		var top := Vector3(ray[0], 200, ray[1])
		if root.world.direct_space_state.intersect_ray(top, top + 300 * Vector3.DOWN):
			seen["hits"] += 1
	file.open("res://seen.json", File.WRITE)
	file.store_string(to_json(seen))
	file.close()
	quit()
	return true


func _visit(node: Node) -> void:
	if node is MeshInstance and node.is_visible_in_tree():
		_add(node.mesh.get_faces(), node.global_transform, "lod0")
		if not node.mesh.surface_get_material(0).vertex_color_use_as_albedo:
			seen["has_colours"] = false
	elif node is CollisionShape:
		_add(node.shape.get_faces(), node.global_transform, "collider")
	for child in node.get_children():
		_visit(child)


# Godot's triangles are clockwise.
func _add(corners: PoolVector3Array, to_world: Transform, surface: String) -> void:
	var file := File.new()
	file.open("res://%s.bin" % surface, File.READ_WRITE if surface in seen["surfaces"] else File.WRITE)
	seen["surfaces"][surface] = true
	file.seek_end()
	for index in range(corners.size() - 1, -1, -1):
		var point: Vector3 = to_world.xform(corners[index])
		for axis in 3:
			file.store_float(point[axis])
	file.close()
