# Does task.json in Godot 3: loads a scene, casts rays down and slides boxes. Writes seen.json, and surfaces' corners.
extends SceneTree

# Boxes settle first, and are then timed.
const START: int = 30
const END: int = 50

var task: Dictionary
var seen: Dictionary = {"surfaces": {}, "shapes": [], "hits": [], "slowing": []}
var boxes: Array = []
var frames: int = 0


func _initialize() -> void:
	var file := File.new()
	file.open("res://task.json", File.READ)
	task = parse_json(file.get_as_text())
	root.add_child(load(task["scene"]).instance())


func _iteration(delta: float) -> bool:
	frames += 1
	if frames == 3:
		_look_around()
		for place in task["boxes"]:
			_add_box(Vector3(place[0], 0.11, place[1]))
	for box in boxes:
		if frames == START:
			box.linear_velocity = Vector3(0, 0, 4)
		elif frames == END:
			seen["slowing"].append((4 - box.linear_velocity.z) / (delta * (END - START)))
	if frames == END:
		var file := File.new()
		file.open("res://seen.json", File.WRITE)
		file.store_string(to_json(seen))
		file.close()
		quit()
	return frames == END


func _look_around() -> void:
	seen["version"] = Engine.get_version_info()["string"]
	_visit(root)
	for ray in task["rays"]:
		var top := Vector3(ray[0], 200, ray[1])
		var hit: Dictionary = root.world.direct_space_state.intersect_ray(top, top + 300 * Vector3.DOWN)
		seen["hits"].append(hit["collider"].get_meta("material") if hit else null)


func _visit(node: Node) -> void:
	if node is MeshInstance and node.is_visible_in_tree():
		_add(node.mesh.get_faces(), node.global_transform, "lod0")
	elif node is CollisionShape:
		seen["shapes"].append(node.shape.get_class())
		if node.shape is ConcavePolygonShape:
			_add(node.shape.get_faces(), node.global_transform, "collider")
	for child in node.get_children():
		_visit(child)


func _add_box(place: Vector3) -> void:
	var box := RigidBody.new()
	var shape := CollisionShape.new()
	shape.shape = BoxShape.new()
	shape.shape.extents = Vector3(0.5, 0.1, 0.5)
	box.add_child(shape)
	box.translation = place
	box.linear_damp = 0
	root.add_child(box)
	boxes.append(box)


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
