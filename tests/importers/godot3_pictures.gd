# Takes the pictures of task.json in Godot 3, with no tone curve.
extends SceneTree

var task: Dictionary


func _initialize() -> void:
	var file := File.new()
	file.open("res://task.json", File.READ)
	task = parse_json(file.get_as_text())
	for shot in task["shots"]:
		var viewport := Viewport.new()
		viewport.size = Vector2(task["size"][0], task["size"][1])
		viewport.own_world = true
		viewport.render_target_v_flip = true
		viewport.render_target_update_mode = Viewport.UPDATE_ALWAYS
		var camera: Camera = _camera(shot)
		for node in [load(shot["scene"]).instance(), camera, _sun(shot)]:
			viewport.add_child(node)
		root.add_child(viewport)
		yield(VisualServer, "frame_post_draw")
		for sample in task["shifts"].size():
			var shift: Array = task["shifts"][sample]
			camera.set_frustum(task["height"], Vector2(shift[0], shift[1]), task["near"], 4000)
			yield(VisualServer, "frame_post_draw")
			var picture: Image = viewport.get_texture().get_data()
			picture.convert(Image.FORMAT_RGB8)
			picture.save_png("%s.%d.png" % [shot["path"], sample])
		viewport.queue_free()
	quit()


func _camera(shot: Dictionary) -> Camera:
	var camera := Camera.new()
	camera.transform = Transform(Basis(), _vector(shot["eye"])).looking_at(_vector(shot["target"]), Vector3.UP)
	var pixels := StreamPeerBuffer.new()
	for number in shot["sky"]:
		pixels.put_float(number)
	var sky := Image.new()
	sky.create_from_data(64, 32, false, Image.FORMAT_RGBF, pixels.data_array)
	var panorama := ImageTexture.new()
	panorama.create_from_image(sky)
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_SKY
	camera.environment.background_sky = PanoramaSky.new()
	camera.environment.background_sky.radiance_size = Sky.RADIANCE_SIZE_32
	camera.environment.background_sky.panorama = panorama
	return camera


func _sun(shot: Dictionary) -> DirectionalLight:
	var sun := DirectionalLight.new()
	sun.transform = Transform().looking_at(-_vector(shot["toLight"]), Vector3.UP)
	sun.light_energy = shot["light"].max()
	var colour: Vector3 = _vector(shot["light"]) / sun.light_energy
	sun.light_color = Color(_to_srgb(colour.x), _to_srgb(colour.y), _to_srgb(colour.z))
	return sun


func _to_srgb(linear: float) -> float:
	return 1.055 * pow(linear, 1 / 2.4) - 0.055


func _vector(numbers: Array) -> Vector3:
	return Vector3(numbers[0], numbers[1], numbers[2])
