# Takes the pictures of task.json in Godot 4, with no tone curve.
extends SceneTree

var task: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://task.json"))


func _initialize() -> void:
	for shot: Dictionary in task["shots"]:
		var viewport := SubViewport.new()
		viewport.size = Vector2i(task["size"][0], task["size"][1])
		viewport.own_world_3d = true
		viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
		# All of it is moved and turned, as a prop is, and the look must follow.
		var stage := Node3D.new()
		stage.transform = Transform3D(Basis(Vector3.UP, 1), Vector3(7, 3, -5))
		var camera: Camera3D = _camera(shot)
		for node: Node in [load(shot["scene"]).instantiate(), camera, _sun(shot)]:
			stage.add_child(node)
		viewport.add_child(stage)
		root.add_child(viewport)
		# The sky's light is not ready in the first frame.
		await RenderingServer.frame_post_draw
		for sample: int in task["shifts"].size():
			var shift: Array = task["shifts"][sample]
			camera.set_frustum(task["height"], Vector2(shift[0], shift[1]), task["near"], 4000)
			await RenderingServer.frame_post_draw
			viewport.get_texture().get_image().save_png("%s.%d.png" % [shot["path"], sample])
		viewport.queue_free()
	quit()


func _camera(shot: Dictionary) -> Camera3D:
	var camera := Camera3D.new()
	camera.transform = Transform3D(Basis(), _vector(shot["eye"])).looking_at(_vector(shot["target"]))
	var environment := Environment.new()
	environment.tonemap_exposure = task["exposure"]
	environment.background_mode = Environment.BG_SKY
	environment.sky_rotation = Vector3(0, 1, 0)
	environment.sky = Sky.new()
	environment.sky.process_mode = Sky.PROCESS_MODE_QUALITY
	environment.sky.radiance_size = Sky.RADIANCE_SIZE_32
	environment.sky.sky_material = PanoramaSkyMaterial.new()
	var pixels: PackedByteArray = PackedFloat32Array(shot["sky"]).to_byte_array()
	var sky := Image.create_from_data(64, 32, false, Image.FORMAT_RGBF, pixels)
	if RenderingServer.get_current_rendering_method() == "gl_compatibility":
		for index: int in 64 * 32:
			sky.set_pixel(index % 64, index / 64, sky.get_pixel(index % 64, index / 64).linear_to_srgb())
	environment.sky.sky_material.panorama = ImageTexture.create_from_image(sky)
	camera.environment = environment
	return camera


func _sun(shot: Dictionary) -> DirectionalLight3D:
	var sun := DirectionalLight3D.new()
	sun.basis = Basis.looking_at(-_vector(shot["toLight"]))
	sun.light_energy = shot["light"].max()
	var colour: Vector3 = _vector(shot["light"]) / sun.light_energy
	sun.light_color = Color(colour.x, colour.y, colour.z).linear_to_srgb()
	return sun


func _vector(numbers: Array) -> Vector3:
	return Vector3(numbers[0], numbers[1], numbers[2])
