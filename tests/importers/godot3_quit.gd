# Quits Godot 3's editor once it has imported every bake of task.json.
tool
extends EditorPlugin


func _process(_delta: float) -> void:
	var file := File.new()
	file.open("res://task.json", File.READ)
	for bake in parse_json(file.get_as_text())["bakes"]:
		var settings := ConfigFile.new()
		if settings.load(bake + ".import") != OK or not settings.has_section("deps"):
			return
	if not get_editor_interface().get_resource_filesystem().is_scanning():
		get_tree().quit()
