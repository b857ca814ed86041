# Quits Godot 3's editor once it has imported the bake.
tool
extends EditorPlugin


func _process(_delta: float) -> void:
	var files := get_editor_interface().get_resource_filesystem()
	var settings := ConfigFile.new()
	if not files.is_scanning() and settings.load("res://levels/desert.glb.import") == OK:
		if settings.has_section("deps"):
			get_tree().quit()
