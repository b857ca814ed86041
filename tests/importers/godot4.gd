# Does task.json in Godot 4: loads a scene, casts rays down and slides boxes. Writes seen.json, and surfaces' corners.
extends SceneTree

# Boxes settle first, and are then timed.
const START: int = 30
const END: int = 50

var task: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://task.json"))
var seen: Dictionary = {"surfaces": {}, "ranges": {}, "looks": [], "shapes": [], "hits": [], "slowing": []}
var boxes: Array[RigidBody3D] = []
var frames: int = 0


func _initialize() -> void:
	root.add_child(load(task["scene"]).instantiate())


func _physics_process(delta: float) -> bool:
	frames += 1
	if frames == 2:
		_look_around()
		for place: Array in task["boxes"]:
			_add_box(Vector3(place[0], 0.11, place[1]))
	for box: RigidBody3D in boxes:
		if frames == START:
			box.linear_velocity = Vector3(0, 0, 4)
		elif frames == END:
			seen["slowing"].append((4 - box.linear_velocity.z) / (delta * (END - START)))
	if frames == END:
		FileAccess.open("res://seen.json", FileAccess.WRITE).store_string(JSON.stringify(seen))
	return frames == END


func _look_around() -> void:
	seen["version"] = Engine.get_version_info()["string"]
	for node: MeshInstance3D in root.find_children("*", "MeshInstance3D", true, false):
		_add_level(node)
	for node: CollisionShape3D in root.find_children("*", "CollisionShape3D", true, false):
		seen["shapes"].append(node.shape.get_class())
		if node.shape is ConcavePolygonShape3D:
			_add(node.shape.get_faces(), node.global_transform, "collider")
	for ray: Array in task["rays"]:
		var top := Vector3(ray[0], 200, ray[1])
		var query := PhysicsRayQueryParameters3D.create(top, top + 300 * Vector3.DOWN)
		var hit: Dictionary = root.find_world_3d().direct_space_state.intersect_ray(query)
		seen["hits"].append(hit["collider"].get_meta("material") if hit else null)


func _add_box(place: Vector3) -> void:
	var box := RigidBody3D.new()
	var shape := CollisionShape3D.new()
	shape.shape = BoxShape3D.new()
	shape.shape.size = Vector3(1, 0.2, 1)
	box.add_child(shape)
	box.position = place
	box.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	root.add_child(box)
	boxes.append(box)


func _add_level(node: MeshInstance3D) -> void:
	var parts: PackedStringArray = String(node.name).split("_lod")
	var arrays: Array = node.mesh.surface_get_arrays(0)
	var corners := PackedVector3Array()
	for index: int in arrays[Mesh.ARRAY_INDEX]:
		corners.append(arrays[Mesh.ARRAY_VERTEX][index])
	_add(corners, node.global_transform, "lod" + parts[1])
	seen["ranges"].get_or_add(parts[0], []).append([node.visibility_range_begin, node.visibility_range_end])
	var material: Material = node.get_active_material(0)
	var look: Resource = material.shader if material is ShaderMaterial else material.albedo_texture
	seen["looks"].append(look.resource_path.get_file() if look else "")


# Godot's triangles are clockwise.
func _add(corners: PackedVector3Array, to_world: Transform3D, surface: String) -> void:
	var mode := FileAccess.READ_WRITE if surface in seen["surfaces"] else FileAccess.WRITE
	var file := FileAccess.open("res://%s.bin" % surface, mode)
	seen["surfaces"][surface] = true
	file.seek_end()
	for index: int in range(corners.size() - 1, -1, -1):
		var point: Vector3 = to_world * corners[index]
		for axis: int in 3:
			file.store_float(point[axis])
	file.close()
